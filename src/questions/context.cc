#include "questions/context.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <filesystem>

#include "base/error.h"
#include "codec/companions.h"
#include "codec/truncation.h"
#include "ir/summary.h"
#include "workspace/profiles.h"
#include "workspace/watcher.h"

namespace irscope::questions {
namespace {

constexpr size_t kWarningsShown = 5;

void protect_inputs(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (!output.empty() && std::filesystem::equivalent(input, output, absent))
      throw Error(fmt::format("{}: this is the input; give -o another name", output));
  }
}

}  // namespace

std::string Stage::title() const {
  const series::Stage& stage = series().stages()[index];
  const std::string file = stage.path.substr(stage.path.rfind('/') + 1);
  return stage.source && series().stages().size() > 1 ? file + ", " + series().describe(index) : file;
}

std::optional<size_t> asked_stage(const series::Series& series, const Input& input,
                                  const std::string& stage) {
  if (!stage.empty() && (input.stage || (series.chosen() && !input.workspace)))
    throw Error("the stage is given twice; use either PATH@STAGE or --stage");
  if (!input.stage) return stage.empty() ? series.chosen() : series.find(stage);
  // If the paths were opened again, the same stage may have another index.
  const series::Stage& meant = input.workspace->series().stages().at(*input.stage);
  const auto is_meant = [&](const series::Stage& other) {
    return other.path == meant.path && other.piece.begin == meant.piece.begin &&
           other.label.name == meant.label.name;
  };
  if (*input.stage < series.stages().size() && is_meant(series.stages()[*input.stage])) return input.stage;
  const auto found = std::ranges::find_if(series.stages(), is_meant);
  if (found != series.stages().end()) return found - series.stages().begin();
  throw Error(fmt::format(
      "{}: {} is no longer there, since the file has changed or is read in another way; open it again",
      meant.path, input.workspace->series().describe(*input.stage)));
}

/// Each open compilation keeps the way in which it was read, except for the options that were given.
Settings Context::settings_for(const Input& input) const {
  Settings wanted = settings;
  wanted.measures_stamp = workspace::stamp_of_measures(settings);
  if (!input.workspace) return wanted;
  const Settings& own = input.workspace->settings();
  if (!given.contains("format")) wanted.open.format = own.open.format;
  if (!given.contains("graph-id")) wanted.open.graph_id = own.open.graph_id;
  if (!given.contains("asides")) wanted.open.with_asides = own.open.with_asides;
  if (!given.contains("inputs")) wanted.open.read = own.open.read;
  if (!given.contains("function")) wanted.open.function = own.open.function;
  if (!given.contains("shape")) wanted.shapes = own.shapes;
  return wanted;
}

std::shared_ptr<workspace::Workspace> Context::open(const Input& input, bool is_one_of_several) {
  std::shared_ptr<workspace::Workspace> workspace = input.workspace;
  Settings wanted = settings_for(input);
  if (!workspace || input.has_changed || wanted.open != workspace->settings().open) {
    if (input.paths.empty())
      throw Error("the viewer cannot read its files in another way than it opened them");
    wanted.open.is_one_of_several = is_one_of_several;
    workspace =
        std::make_shared<workspace::Workspace>(series::Series::open(input.paths, wanted.open), wanted);
  } else {
    reused_.push_back(workspace);
    if (wanted != workspace->settings()) workspace = workspace->with(wanted);
  }
  if (!output.empty()) protect(list_of(workspace->series().stages(), &series::Stage::path));
  for (const std::string& text : workspace->series().notes()) note("series", text);
  return workspace;
}

Stage Context::open_stage(const Input& input, const std::string& stage, bool is_one_of_several) {
  const std::shared_ptr<workspace::Workspace> workspace = open(input, is_one_of_several);
  const series::Series& series = workspace->series();
  if (const std::optional<size_t> asked = asked_stage(series, input, stage)) return {workspace, *asked};
  const size_t last = series.main_line().back();
  if (series.stages().size() > 1)
    note("default-stage",
         fmt::format("using {} of {}; --stage picks another", series.describe(last), series.stages().size()));
  return {workspace, last};
}

std::shared_ptr<const workspace::OpenStage> Context::read(const Stage& stage) {
  std::shared_ptr<const workspace::OpenStage> open = stage.workspace->stage(stage.index);
  const std::vector<std::string>& warnings = open->module.warnings();
  for (size_t i = 0; i < std::min(warnings.size(), kWarningsShown); ++i) warn("input", warnings[i]);
  if (warnings.size() > kWarningsShown) warn("input", "and more, which `irscope info` lists");
  if (open->module.is_partial())
    diagnostics.push_back({"warning", "partial", open->module.source().path(),
                           "the graph is partial: some of it could not be read"});
  return open;
}

void Context::add(std::string_view severity, std::string_view code, std::string_view message) {
  static const RE2 kLocated(R"((?s)(.+?(?::\d+:\d+|: byte \d+)): (.*))", RE2::Latin1);
  Diagnostic& diagnostic = diagnostics.emplace_back(Diagnostic{severity, code, "", std::string(message)});
  RE2::FullMatch(std::string(message), kLocated, &diagnostic.place, &diagnostic.text);
}

void Context::warn_of_each(std::string_view code, const std::vector<std::string>& warnings) {
  for (size_t i = 0; i < std::min(warnings.size(), kWarningsShown); ++i) warn(code, warnings[i]);
  if (warnings.size() > kWarningsShown)
    warn(code, "and " + counted(warnings.size() - kWarningsShown, "more warning"));
}

void Context::warn_of_shape_errors(const workspace::Inferred& shapes) {
  const ir::Module& module = shapes.module();
  warn_of_each("shape-error", list_of(shapes.inference.shape_errors, [&](const auto& error) {
                 const auto& [op, message] = error;
                 return fmt::format("{}: {} {}: {}", module.source().location(module[op].offset),
                                    module[op].type.view(), module[op].name.view(), message);
               }));
}

void Context::suggest_shapes(const workspace::Inferred& shapes) {
  std::vector<std::string> open;
  for (ir::ValueId id : ir::summarize(shapes.module()).inputs) {
    const ir::Type* type = shapes.inference.type(id);
    if (!ir::element_count(type) && (type == nullptr || type->kind == ir::Type::Kind::Tensor))
      open.push_back(fmt::format("{} ({})", shapes.module()[id].name.view(),
                                 type != nullptr && type->ranked ? ir::shape_text(type) : "no shape"));
  }
  if (!open.empty())
    note("open-shapes",
         "--shape NAME=1x16 gives an input its shape; open are " + elide(join(open, ", "), 200));
}

void Context::note_profile(const Stage& stage, const Input& input) {
  if (settings.profiles.empty() ||
      (input.workspace && input.workspace->settings().profiles == settings.profiles))
    return;
  workspace::Workspace& workspace = *stage.workspace;
  warn_of_each("input", workspace.timed()->profile.warnings);
  note("join", workspace.timed()->describe(workspace.series()));
}

void Context::protect(const std::vector<std::string>& inputs) const { protect_inputs(output, inputs); }

void Context::check_files() const {
  check_truncation();
  // The logs of a workspace that was open already were mapped before this question began.
  for (const std::shared_ptr<workspace::Workspace>& workspace : reused_) {
    const Source* last = nullptr;
    for (const series::Stage& stage : workspace->series().stages()) {
      if (stage.source && stage.source.get() != last) check_truncation(stage.source->bytes());
      last = stage.source.get();
    }
  }
}

void Context::commit(Output& file) const {
  check_files();
  protect_inputs(file.name(), all_companions());
  file.finish();
}

}  // namespace irscope::questions
