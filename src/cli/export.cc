#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "cli/common.h"
#include "formats/profiles.h"
#include "tensorboard/events.h"
#include "workspace/costs.h"

namespace irscope::cli {
namespace {

void export_to_tensorboard(const Request& request, Console& console) {
  workspace::Workspace workspace(open_series(request.paths, request, console), request.settings);
  const std::shared_ptr<const workspace::Inferred> shapes =
      workspace.shapes(one_stage(workspace.series(), request, console));
  warn_about(shapes->module(), console);
  const std::string& folder = request.picture.output;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Error(fmt::format("{}: cannot make this folder: {}", folder, error.message()));
  // One name, so that exporting again replaces the run and does not add to it.
  Output out = Output::file(folder + "/events.out.tfevents.0.irscope");
  tensorboard::write_events(shapes->module(), shapes->inference, workspace::memory_of(*shapes), out);
  commit(out);
  console.note("to see it: tensorboard --logdir " + folder);
}

void export_to_perfetto(const Request& request, Console& console) {
  Output out = Output::file(request.picture.output);
  const std::vector<std::string> warnings = formats::write_merged_trace(request.paths, out);
  commit(out);
  warn_of_each(warnings, console);
}

}  // namespace

int run_export(const Request& request, Console& console) {
  (request.target == "perfetto" ? export_to_perfetto : export_to_tensorboard)(request, console);
  return 0;
}

}  // namespace irscope::cli
