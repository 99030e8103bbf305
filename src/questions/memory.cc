#include <fmt/core.h>

#include "analysis/sources.h"
#include "base/error.h"
#include "questions/pictures.h"
#include "questions/question.h"
#include "table/totals.h"
#include "workspace/costs.h"

namespace irscope::questions {
namespace {

constexpr size_t kTensorsInOverview = 15;

struct Memory {
  std::optional<int64_t> peak_bytes;
  std::string_view extent;  ///< "whole", "lower bound", or "unknown", and then the peak is null.
  bool complete = false;    ///< The peak is whole.
  size_t peak_step = 0;
  NamedOp peak_op;
  std::string source;                    ///< Where the plan of memory comes from.
  bool estimate = false;                 ///< The lifetimes and addresses are irscope's own.
  std::optional<int64_t> planned_bytes;  ///< The highest address of a compiler's plan.
  std::optional<int64_t> weight_bytes;
  size_t unknown_sizes = 0;  ///< How many tensors are left out because their shapes are not known.
  std::vector<std::string> notes;
  std::vector<int64_t> live_bytes;  ///< By step.
  Rows rows;                        ///< Those of `--table`, which is "peak" by default.
  IRSCOPE_RECORD(Memory, peak_bytes, extent, complete, peak_step, peak_op, source, estimate, planned_bytes,
                 weight_bytes, unknown_sizes, notes, live_bytes, rows)
};

class MemoryAnswer : public Answer {
 public:
  struct Given : StageOptions {
    void declare(Options& options, Settings& settings) {
      StageOptions::declare(options, settings);
      add_table(options, table, {"steps", "tensors", "peak"});
      add_top(options, top);
      add_shapes_and_profile(options, settings);
      plot.declare(options, "An .svg file: address against time");
    }
    std::string table;
    std::optional<size_t> top;
    OutputOptions plot;
  };

  MemoryAnswer(const Given& given, Context& context) : given_(given) {
    if (!given.source.workspace) use_ = workspace::memory_of_lone_plan(given.source.paths[0]);
    if (!use_) {
      const Stage stage = context.open_stage(given);
      context.note_profile(stage, given.source);
      context.read(stage);
      shapes_ = stage.workspace->shapes(stage.index);
      graph_ = {&shapes_->module(), &shapes_->inference};
      use_ = workspace::memory_of(*shapes_);
    }
    const ir::MemoryPlan& plan = use_->plan;
    if (plan.steps.empty())
      throw Error((shapes_ ? shapes_->module().source().path() : given.source.paths[0]) +
                  ": nothing in it runs, so there is no memory to show");
    for (const std::string& note : plan.notes) context.note("assumption", note);
    if (!given.plot.path.empty()) save_plot(analysis::chunk_table(*use_, graph_), given.plot, context);
    if (!shapes_) return;
    if (plan.is_estimate) context.warn_of_shape_errors(*shapes_);
    for (const std::string& note : shapes_->inference.notes) context.note("assumption", note);
    if (plan.unknown_sizes > 0) context.suggest_shapes(*shapes_);
  }

  Memory data() const {
    const ir::MemoryPlan& plan = use_->plan;
    const ir::MemoryPlan::Step& peak = plan.steps[use_->peak_step];
    return {.peak_bytes = analysis::if_known(use_->peak_bytes, use_->extent()),
            .extent = analysis::name_of(use_->extent()),
            .complete = use_->extent() == analysis::Extent::Whole,
            .peak_step = use_->peak_step,
            .peak_op = peak.op ? named_op(*graph_.module, peak.op) : NamedOp{.name = peak.name},
            .source = plan.origin,
            .estimate = plan.is_estimate,
            .planned_bytes = plan.is_estimate ? std::nullopt : std::optional(use_->planned_bytes),
            .weight_bytes = plan.weight_bytes,
            .unknown_sizes = plan.unknown_sizes,
            .notes = plan.notes,
            .live_bytes = use_->live,
            .rows = {table_named(given_.table.empty() ? "peak" : given_.table, given_.top)}};
  }

  table::Table table() const override {
    return table_named(given_.table.empty() ? "steps" : given_.table, given_.top);
  }

  void print(const Printer& printer) const override {
    if (!given_.table.empty()) {
      printer.table(table());
      return;
    }
    const analysis::MemoryUse& use = *use_;
    const auto line = [&](std::string_view key, int64_t bytes, const std::string& more) {
      const std::string text = fmt::format("{:<9}{:>15} bytes  {:>9}  {}", key, with_commas(bytes),
                                           bytes_text(static_cast<double>(bytes)), more);
      printer.out << printable(trim(text)) << "\n";
    };
    const ir::MemoryPlan::Step& peak = use.plan.steps[use.peak_step];
    const std::string type = peak.op ? (*graph_.module)[peak.op].type.string() + " " : "";
    printer.out << "By " << use.plan.origin << ", over " << counted(use.plan.steps.size(), "step") << ":\n";
    if (use.extent() == analysis::Extent::Unknown) {
      printer.out << "peak     unknown, for want of shapes\n";
      return;
    }
    line("peak", use.peak_bytes,
         fmt::format("{}live at step {}: {}{}", use.extent() == analysis::Extent::Whole ? "" : "at least; ",
                     use.peak_step, type, elide(peak.name, 70)));
    if (!use.plan.is_estimate) {
      line("planned", use.planned_bytes, "up to the highest address");
      line("gap", use.planned_bytes - use.peak_bytes, "planned, and not live at the peak");
    }
    if (use.plan.weight_bytes) line("weights", *use.plan.weight_bytes, "beside these");
    printer.out << "\nAlive at the peak (--table peak lists all)\n";
    printer.brief_table(table_named("peak", given_.top.value_or(kTensorsInOverview)));
  }

 private:
  table::Table table_named(std::string_view name, std::optional<size_t> top) const {
    auto* make = analysis::peak_table;
    if (name == "steps") make = analysis::step_table;
    if (name == "tensors") make = analysis::chunk_table;
    table::Table table = make(*use_, graph_);
    if (top) table::keep_largest(table, name == "steps" ? "live bytes" : "bytes", *top);
    if (graph_.module != nullptr) analysis::add_source_column(table, *graph_.module);
    return table;
  }

  const Given& given_;
  std::shared_ptr<const workspace::Inferred> shapes_;  // Null for a plan that comes without a graph.
  analysis::PlannedGraph graph_;
  std::optional<analysis::MemoryUse> use_;
};

}  // namespace

Question memory_question() {
  return question_for<MemoryAnswer>(
      {"memory", "Find the peak of memory, and what is alive there", "model.onnx -o memory.svg",
       std::vector<Tab>{{"memory", "Memory", {{"table", "tensors"}}, {}, false, -1},
                        {"peak", "At the peak", {{"table", "peak"}}, {}, true, -1},
                        {"steps", "Live bytes", {{"table", "steps"}}, {}, true, -1}}});
}

}  // namespace irscope::questions
