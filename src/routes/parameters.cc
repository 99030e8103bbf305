#include "routes/parameters.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace irscope::routes {

namespace {

/// The keys of frames are in base 36, between dots.
std::vector<uint32_t> frame_keys(std::string_view list) {
  return list_of(split(list, '.'), [](std::string_view word) {
    uint32_t key = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), key, 36);
    if (error != std::errc() || end != word.data() + word.size())
      throw BadRequest("'open', 'closed' and 'shown' must be keys of frames, between dots");
    return key;
  });
}

ir::FunctionId function_named(const ir::Module& module, const std::string& name) {
  const auto found = std::ranges::find_if(
      module.functions(), [&](const ir::Function& function) { return function.name == name; });
  if (found == module.functions().end())
    throw Error(fmt::format("in this stage no function '{}' stands by itself", name));
  return ir::FunctionId(found - module.functions().begin());
}

}  // namespace

std::optional<size_t> Parameters::number(const std::string& key, size_t limit) const {
  const auto found = map.find(key);
  if (found == map.end()) return std::nullopt;
  const int64_t number = parse_int(found->second).value_or(-1);
  if (number < 0 || std::cmp_greater_equal(number, limit))
    throw BadRequest(fmt::format("'{}' must be a whole number below {}", key, limit));
  return number;
}

std::string Parameters::text(const std::string& key) const {
  const auto found = map.find(key);
  return found != map.end() ? found->second : "";
}

size_t Parameters::needed(const std::string& key, size_t limit) const {
  const std::optional<size_t> given = number(key, limit);
  if (!given) throw BadRequest(fmt::format("'{}' is missing", key));
  return *given;
}

size_t Parameters::choice(const std::string& key, std::string_view words) const {
  const std::vector<std::string_view> choices = split(words, ' ');
  const auto found = text(key).empty() ? choices.begin() : std::ranges::find(choices, text(key));
  if (found == choices.end()) throw BadRequest(fmt::format("'{}' must be one of: {}", key, words));
  return found - choices.begin();
}

size_t Parameters::base() const {
  if (stage("base") == stage()) throw BadRequest("'base' must be another stage than 'stage'");
  return stage("base");
}

ir::OpId Parameters::op(size_t stage, const std::string& key) const {
  return ir::OpId(needed(key, workspace().stage(stage)->module.ops().size()));
}

ir::FunctionId Parameters::function() const {
  return text("function").empty() ? ir::FunctionId()
                                  : function_named(workspace().stage(stage())->module, text("function"));
}

void Parameters::bind_shapes() {
  const std::string shapes = text("shapes");
  if (shapes.empty()) return;
  workspace::Settings settings = workspace().settings();
  for (std::string_view shape : split(shapes, ';')) {
    const ops::Binding binding = ops::Binding::parse(shape);
    std::erase_if(settings.shapes, [&](const ops::Binding& given) { return given.name == binding.name; });
    settings.shapes.push_back(binding);
  }
  auto bound = std::make_shared<workspace::Watched>(*watched);
  bound->workspace = workspace().with(settings);
  watched = std::move(bound);
}

const questions::QuestionTab& Parameters::tab() const {
  for (const questions::QuestionTab* tab : questions::tabs_for(workspace())) {
    if (tab->name == text("table")) return *tab;
  }
  throw BadRequest("'table' names no table");
}

questions::Arguments Parameters::arguments(const questions::Question& question) const {
  questions::Request request(question);
  questions::Arguments arguments;
  for (const auto& [key, value] : map) {
    if (!key.starts_with("set.")) continue;
    const questions::Option* option = request.find(key.substr(4));
    if (option == nullptr || option->names_files())
      throw BadRequest(fmt::format("'{}' cannot be set here", key));
    arguments.emplace_back(option->name(), value);
  }
  return arguments;
}

workspace::View Parameters::view() const {
  using enum scene::EdgeLabels;
  workspace::View view = {.subject = {.stage = stage()},
                          .is_interactive = true,
                          .open = frame_keys(text("open")),
                          .closed = frame_keys(text("closed")),
                          .shown = frame_keys(text("shown")),
                          .focus_key = static_cast<uint32_t>(number("focus_frame").value_or(0)),
                          .reveals = number("reveal") > 0};
  workspace::Subject& subject = view.subject;
  scene::Options& options = subject.options;
  options.expand.mode = static_cast<scene::Expand::Mode>(choice("expand", "auto all none"));
  const bool has_lanes = choice("group", "scope stream") == 1;
  if (number("base")) {
    subject.base = base();
    subject.side = static_cast<workspace::Subject::Side>(choice("side", "merged before after"));
    subject.context = number("context").value_or(subject.context);
  } else {
    options.by_stream = has_lanes;
    options.function = function();
    if (number("around")) {
      const size_t from = stage("around_stage");
      if (const ir::OpId centre = workspace().follow(from, op(from, "around"), subject.stage))
        options.cutout = {{centre}, number("radius").value_or(options.cutout.radius)};
    }
  }
  if (number("focus")) view.focus = {stage("focus_stage"), op(stage("focus_stage"), "focus")};
  if (number("focus_value")) {
    view.focus.stage = stage("focus_stage");
    view.focus_value =
        ir::ValueId(needed("focus_value", workspace().stage(view.focus.stage)->module.values().size()));
  }
  if (!text("table").empty()) {
    view.colour_table = [&tab = tab(), workspace = watched->workspace](size_t stage) {
      return questions::table_of(tab, {workspace, stage});
    };
  }
  view.colour_column = text("column");
  options.edge_labels = std::array{Shape, Name, Both, None}[choice("labels", "shape name both none")];
  options.direction = static_cast<layout::Direction>(choice("direction", "down right"));
  options.has_caption = false;
  return view;
}

}  // namespace irscope::routes
