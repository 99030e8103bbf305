#include "measure/losses.h"

#include "analysis/sources.h"
#include "base/error.h"
#include "formats/input.h"
#include "questions/pictures.h"
#include "questions/question.h"

namespace irscope::questions {
namespace {

struct Losses {
  Rows rows;
  IRSCOPE_RECORD(Losses, rows)
};

class LossesAnswer : public Answer {
 public:
  struct Given {
    void declare(Options& options, Settings& settings) {
      options.push_back({.flags = "REPORT",
                         .target = &report,
                         .help = "What `precision --json` printed",
                         .file = Option::File::Read,
                         .is_required = true});
      options.push_back(
          {.flags = "--graph", .target = &graph, .help = "The float model, for its ops and source lines"});
      add_reading(options, settings);
      options.push_back(
          {"--stage", &stage, "By index, file number or name (default: the last)", {}, "Reading"});
      options.push_back({"-t,--top", &top, "Keep this many rows; 0 keeps all"});
      plot.declare(options, "An .svg file: the error against the share of the work that is kept in float");
    }
    std::string report;
    Input graph;
    std::string stage;
    size_t top = 0;
    OutputOptions plot;
  };

  LossesAnswer(const Given& given, Context& context) {
    if (given.graph) graph_ = context.read(context.open_stage(given.graph, given.stage));
    table_ = measure::loss_table(*formats::prepared(Source::open(given.report)),
                                 graph_ ? &graph_->module : nullptr);
    if (graph_) analysis::add_source_column(table_, graph_->module);
    if (!given.plot.path.empty()) {
      if (!table_.plot) throw Error(given.report + ": it has no search to plot; give `precision` a --target");
      save_plot(table_, given.plot, context);
    }
    if (given.top == 0 || given.top >= table_.rows.size()) return;
    table_.rows.resize(given.top);
    table_.ops.resize(given.top);
  }

  Losses data() const { return {{table_}}; }
  table::Table table() const override { return table_; }
  void print(const Printer& printer) const override { printer.brief_table(table_); }

 private:
  std::shared_ptr<const workspace::OpenStage> graph_;
  table::Table table_;
};

}  // namespace

Question losses_question() {
  const auto has_report = [](workspace::Workspace& workspace) {
    return !workspace.settings().losses.empty();
  };
  const auto report = [](workspace::Workspace& workspace, size_t /*stage*/) {
    return Arguments{{"report", workspace.settings().losses}};
  };
  return question_for<LossesAnswer>(
      {"losses", "List the layers in a saved report of `precision`, and plot its search",
       "report.json --graph float.onnx -o search.svg",
       std::vector<Tab>{{"losses", "Precision", {}, {}, true, -2, has_report, report}}});
}

}  // namespace irscope::questions
