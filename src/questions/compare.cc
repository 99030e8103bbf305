#include <set>

#include "analysis/sources.h"
#include "questions/compare_text.h"
#include "questions/pictures.h"
#include "questions/question.h"

namespace irscope::questions {
namespace {

struct TensorSide {
  std::string name;
  std::string dtype;
  std::vector<int64_t> dims;
  size_t nans = 0;
  size_t infs = 0;
  IRSCOPE_RECORD(TensorSide, name, dtype, dims, nans, infs)
};

struct ElementPair {
  std::vector<int64_t> index;
  double expected = 0;
  double actual = 0;
  IRSCOPE_RECORD(ElementPair, index, expected, actual)
};

struct TensorPair {
  std::string name;
  std::string value_name;
  bool ok = false;
  std::string_view verdict;  ///< "ok", "root", "first seen", "spoiled", "differs" and the like.
  std::optional<TensorSide> expected;
  std::optional<TensorSide> actual;
  std::optional<NamedOp> op;
  std::optional<double> error;  ///< The norm of the difference over the norm of the expected tensor.
  std::optional<double> max_abs;
  std::optional<double> max_rel;
  std::optional<double> tolerance;
  std::optional<double> cosine;
  size_t failures = 0;  ///< How many elements fail the test.
  std::optional<ElementPair> first;
  std::optional<ElementPair> worst;
  std::vector<OpRef>
      span;  ///< For a root, the ops since the last compared tensors, any of which may be at fault.
  std::vector<std::string> unchecked_inputs;
  std::vector<uint32_t> inputs;        ///< The indices in `tensors` of the nearest that it is made from.
  std::optional<uint32_t> spoiled_by;  ///< The index of the worst of those that a root has spoiled.
  IRSCOPE_RECORD(TensorPair, name, value_name, ok, verdict, expected, actual, op, error, max_abs, max_rel,
                 tolerance, cosine, failures, first, worst, span, unchecked_inputs, inputs, spoiled_by)
};

struct Root : NamedOp {
  uint32_t tensor = 0;   ///< Its index in `tensors`.
  size_t spoiled = 0;    ///< How many tensors it spoiled.
  bool certain = false;  ///< All that went into the op was compared.
  IRSCOPE_RECORD(Root, id, name, type, tensor, spoiled, certain)
};

struct Comparison {
  bool ok = false;
  std::string_view verdict;  ///< "same", "different", or "cannot tell" if something could not be read.
  bool partial = false;
  std::vector<Root> roots;  ///< Every op of a root's span, the nearest first.
  std::vector<std::string> differing_inputs;
  std::vector<std::string> notes;
  LazyList<TensorPair> tensors;
  IRSCOPE_RECORD(Comparison, ok, verdict, partial, roots, differing_inputs, notes, tensors)
};

/// Without a graph, a dump's own id for the tensor stands for the op's.
NamedOp producer_of(const FaultTree& found, const measure::ComparedTensor& compared) {
  if (const ir::OpId op = found.op_of(compared)) return named_op(*found.module, op);
  return {compared.tensor().id, compared.tensor().op_name, compared.tensor().op_type};
}

TensorPair tensor_pair(const FaultTree& found, const measure::ComparedTensor& compared) {
  using Status = measure::ComparedTensor::Status;
  const measure::Difference& difference = compared.difference;
  const auto side = [&](size_t index) -> std::optional<TensorSide> {
    const ir::DumpedTensor* tensor = compared.sides[index];
    if (tensor == nullptr) return std::nullopt;
    return TensorSide{tensor->name, std::string(tensor->dtype), tensor->dims, difference.nans[index],
                      difference.infinities[index]};
  };
  const auto elements = [&](const std::optional<measure::ElementPair>& pair) -> std::optional<ElementPair> {
    if (!pair) return std::nullopt;
    return ElementPair{measure::index_in(compared, pair->index), pair->expected, pair->actual};
  };
  const auto figure = [&](double number) {
    return compared.status <= Status::Differs ? std::optional(number) : std::nullopt;
  };
  const bool has_op = found.op_of(compared) || !compared.tensor().op_name.empty();
  return {compared.tensor().name,
          compared.tensor().value_name,
          compared.status == Status::Agrees,
          measure::verdict_of(compared),
          side(0),
          side(1),
          has_op ? std::optional(producer_of(found, compared)) : std::nullopt,
          figure(difference.error),
          figure(difference.max_abs),
          figure(difference.max_rel),
          figure(difference.limit),
          difference.cosine,
          difference.failures,
          elements(difference.first),
          elements(difference.worst),
          list_of(compared.span, [&](ir::OpId op) { return ref_of(*found.module, op); }),
          compared.unchecked_inputs,
          compared.inputs,
          compared.spoiler == kNone ? std::nullopt : std::optional(compared.spoiler)};
}

class CompareAnswer : public Answer {
 public:
  struct Given {
    void declare(Options& options, Settings& settings) {
      options.push_back({.flags = "EXPECTED",
                         .target = &expected,
                         .help = "The expected dump, or by itself a saved report of compare_binary_iodump",
                         .file = Option::File::Read,
                         .is_required = true});
      options.push_back(
          {.flags = "ACTUAL", .target = &actual, .help = "The dump to check", .file = Option::File::Read});
      options.push_back({.flags = "--graph",
                         .target = &graphs,
                         .help = "The graph that ran; twice if the runs had different ones",
                         .most = 2});
      add_reading(options, settings);
      options.push_back(
          {"--stage", &stage, "By index, file number or name (default: the last)", {}, "Reading"});
      add_tolerance(options, settings);
      options.push_back({"-s,--stop-on-error", &stops, "Stop at the first tensor that differs"});
      options.push_back({"--all", &all, "List every tensor, and all that each root spoiled"});
      plot.declare(options, "An .svg file: how the error grows along the graph");
    }
    std::string expected;
    std::string actual;
    std::vector<Input> graphs;
    std::string stage;
    bool stops = false;
    bool all = false;
    OutputOptions plot;
  };

  CompareAnswer(const Given& given, Context& context) : lists_all_(given.all) {
    for (const Input& graph : given.graphs)
      graphs_.push_back(context.read(context.open_stage(graph, given.stage, given.graphs.size() > 1)));
    measure::RunGraphs graphs;
    if (!graphs_.empty()) graphs = {&graphs_.front()->module, &graphs_.back()->module};
    if (graphs_.size() == 2)
      graphs.diff = &changes_.emplace(diff::compare(graphs_[0]->graph(), graphs_[1]->graph()));
    std::vector<std::string> paths = {given.expected};
    if (!given.actual.empty()) paths.push_back(given.actual);
    found_.emplace(workspace::compare_runs(paths, graphs, context.settings.tolerance, given.stops),
                   graphs.expected);

    for (const ir::TensorDump& dump : found_->runs->dumps) context.warn_of_each("input", dump.warnings);
    std::vector<std::string> errors = list_of(found_->tensors(), &measure::ComparedTensor::error_message);
    std::erase(errors, "");
    context.warn_of_each("partial", errors);
    for (const std::string& note : found_->runs->comparison.notes) context.note("assumption", note);
    if (!given.plot.path.empty())
      save_plot(measure::comparison_table(found_->runs->comparison, found_->module), given.plot, context);
  }

  diff::Verdict verdict() const override { return found_->runs->verdict(); }
  void print(const Printer& printer) const override { print_comparison(*found_, lists_all_, printer); }

  Comparison data() const {
    const FaultTree& found = *found_;
    Comparison record = {.ok = verdict() == diff::Verdict::Same,
                         .verdict = diff::name_of(verdict()),
                         .partial = found.runs->is_partial(),
                         .notes = found.runs->comparison.notes,
                         .tensors = {found.tensors().size(),
                                     [&found](size_t i) { return tensor_pair(found, found.tensors()[i]); }}};
    std::set<ir::OpId> listed;
    for (uint32_t root : found.roots) {
      const measure::ComparedTensor& tensor = found.tensors()[root];
      const size_t spoiled = found.spoiled_by(root).size();
      if (tensor.is_given) record.differing_inputs.push_back(tensor.tensor().name);
      if (found.module == nullptr)
        record.roots.push_back({producer_of(found, tensor), root, spoiled, tensor.is_certain()});
      for (ir::OpId op : tensor.span.empty() ? std::vector{found.op_of(tensor)} : tensor.span) {
        if (op && listed.insert(op).second)
          record.roots.push_back({named_op(*found.module, op), root, spoiled, tensor.is_certain()});
      }
    }
    return record;
  }

  table::Table table() const override {
    table::Table table = measure::comparison_table(found_->runs->comparison, found_->module);
    if (found_->module != nullptr) analysis::add_source_column(table, *found_->module);
    for (const ir::TensorDump& dump : found_->runs->dumps) {
      if (dump.is_partial && !dump.warnings.empty()) table.notes.push_back(dump.warnings[0]);
    }
    if (verdict() == diff::Verdict::CannotTell)
      table.notes.emplace_back("cannot tell whether the runs agree: some of their tensors could not be read");
    return table;
  }

 private:
  bool lists_all_;
  std::vector<std::shared_ptr<const workspace::OpenStage>> graphs_;
  std::optional<diff::Diff> changes_;
  std::optional<FaultTree> found_;
};

}  // namespace

Question compare_question() {
  const auto has_runs = [](workspace::Workspace& workspace) { return !workspace.settings().runs.empty(); };
  const auto runs = [](workspace::Workspace& workspace, size_t /*stage*/) {
    return Arguments{{"expected", workspace.settings().runs[0]}, {"actual", workspace.settings().runs[1]}};
  };
  return question_for<CompareAnswer>(
      {"compare", "Compare the tensors of two runs, and find the op that went wrong first",
       "expect.npz actual.npz --graph model.onnx",
       std::vector<Tab>{{"compare", "Comparison", {}, {}, true, -2, has_runs, runs}}});
}

}  // namespace irscope::questions
