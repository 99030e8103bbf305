#include "questions/view.h"

#include <filesystem>

#include "base/error.h"
#include "formats/input.h"
#include "formats/profiles.h"
#include "formats/tensor_dumps.h"
#include "measure/losses.h"
#include "questions/question.h"
#include "workspace/profiles.h"

namespace irscope::questions {

void ViewAnswer::Given::declare(Options& options, Settings& settings) {
  StageOptions::declare(options, settings, SIZE_MAX,
                        "Start at this stage: by index, file number or name (default: the first)");
  options.push_back({"--no-browser", &has_no_browser, "Only print the address", {}, "Serving"});
  options.push_back({.flags = "--port",
                     .target = &port,
                     .help = "Listen on this port (default: any free one)",
                     .group = "Serving",
                     .max = 65535});
  options.push_back({"--host", &host, "Listen on this address", {}, "Serving"});
  options.push_back({.flags = "--source",
                     .target = &settings.source_folder,
                     .help = "Show the model's source from this folder. No file outside it is read",
                     .group = "Reading",
                     .file = Option::File::Read});
  add_diff_rules(options, settings);
  add_shapes(options, settings);
  add_overlays(options, settings);
}

ViewAnswer::ViewAnswer(Given options, Context& context) : given(std::move(options)) {
  std::vector<std::string> paths = given.source.paths;
  if (!given.stage.empty()) {
    if (paths.size() > 1 || !series::path_and_stage(paths[0]).second.empty())
      throw Error("--stage goes with one PATH that has no @STAGE");
    paths[0] += "@" + given.stage;
  }
  const Settings& settings = context.settings;
  watcher = std::make_shared<workspace::Watcher>(paths, settings);
  const std::shared_ptr<workspace::Workspace> workspace = watcher->current()->workspace;
  // A wrong path is reported now, and not later in the page.
  if (std::error_code ignored;
      !settings.source_folder.empty() && !std::filesystem::is_directory(settings.source_folder, ignored))
    throw Error("--source: " + settings.source_folder + " is not a folder");
  if (settings.profiles.size() > 1) formats::read_profile(settings.profiles[0]);
  if (!settings.profiles.empty()) context.note("join", workspace->timed()->describe(workspace->series()));
  for (const std::string& path : settings.runs) formats::read_tensor_dump(path);
  if (!settings.losses.empty())
    measure::loss_table(*formats::prepared(Source::open(settings.losses)), nullptr);
  for (const std::string& note : workspace->series().notes()) context.note("series", note);
}

Opened ViewAnswer::data() const {
  const series::Series& series = watcher->current()->workspace->series();
  return {
      list_of(series.stages(),
              [](const series::Stage& stage) { return OpenedStage{stage.name(), stage.number, stage.path}; }),
      series.main_line(), series.chosen().value_or(series.main_line().back())};
}

Question view_question() {
  return question_for<ViewAnswer>({"view", "Open a graph or a whole compilation in the browser", "dumps/",
                                   std::vector<Tab>(), Question::Prints::Nothing});
}

}  // namespace irscope::questions
