#include <algorithm>

#include "base/error.h"
#include "cli/compare_report.h"

namespace irscope::cli {

int run_compare(const Request& request, Console& console) {
  if (request.graphs.size() > 2) throw Error("--graph: give one graph for both runs, or one for each");
  std::vector<ir::Module> modules;
  for (const std::string& path : request.graphs) {
    const series::Series series = open_series({path}, request, console);
    warn_about(modules.emplace_back(series.read(one_stage(series, request, console))), console);
  }
  std::optional<diff::Diff> changes;
  if (modules.size() == 2) changes = diff::compare(diff::Graph(modules[0]), diff::Graph(modules[1]));
  const ir::Module* module = modules.empty() ? nullptr : modules.data();
  const auto runs = workspace::compare_runs(
      request.paths, {module, changes ? &modules[1] : module, changes ? &*changes : nullptr},
      request.settings.tolerance, request.stops);
  report_comparison(*runs, module, request, console);
  console.out.finish();
  std::vector<std::string> errors;
  for (const ir::TensorDump& dump : runs->dumps) warn_of_each(dump.warnings, console);
  for (const measure::ComparedTensor& tensor : runs->comparison.tensors) {
    if (!tensor.error_message.empty()) errors.push_back(tensor.error_message);
  }
  warn_of_each(errors, console);
  for (const std::string& note : runs->comparison.notes) console.note(note);
  if (!request.picture.output.empty())
    save_plot(measure::comparison_table(runs->comparison, module), request);
  const diff::Verdict verdict = runs->verdict();
  return verdict == diff::Verdict::Same ? 0 : verdict == diff::Verdict::Different ? 1 : 2;
}

}  // namespace irscope::cli
