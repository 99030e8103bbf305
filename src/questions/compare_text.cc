#include "questions/compare_text.h"

#include <fmt/core.h>

#include "analysis/sources.h"

namespace irscope::questions {
namespace {

using measure::ComparedTensor;

constexpr size_t kSpoiledShown = 8;
constexpr size_t kSpanShown = 12;
constexpr size_t kRootsShown = 10;
constexpr size_t kTensorsShown = 12;
constexpr size_t kGrowthWidth = 72;
constexpr size_t kDeepestIndent = 12;

class ComparisonText {
 public:
  ComparisonText(const FaultTree& found, bool lists_all) : found_(found), lists_all_(lists_all) {}

  void print(const Printer& printer) const {
    std::map<std::string_view, size_t> counts;
    for (const ComparedTensor& tensor : tensors_) ++counts[measure::verdict_of(tensor)];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [verdict, count] : counts)
      parts.push_back(fmt::format("{} {}", with_commas(static_cast<int64_t>(count)), verdict));
    printer.out << counted(tensors_.size(), "tensor") << ": " << join(parts, ", ") << ".\n";
    if (verdict_ == diff::Verdict::CannotTell)
      printer.out << "Cannot tell whether the runs agree: some of their tensors could not be read.\n";
    for (uint32_t root :
         std::span(roots_).first(lists_all_ ? roots_.size() : std::min(roots_.size(), kRootsShown)))
      print_root(root, printer.out);
    if (!roots_.empty()) printer.out << "\nA second fault downstream of a root may be hidden by it.\n";
    if (verdict_ == diff::Verdict::Different && tensors_.size() > 2) print_growth(printer.out);
    print_tensors(printer);
  }

 private:
  std::string title_of(const ComparedTensor& compared) const {
    const ir::OpId op = found_.op_of(compared);
    const std::string name = op ? (*module_)[op].name.string() : compared.tensor().op_name;
    const std::string type = op ? (*module_)[op].type.string() : compared.tensor().op_type;
    std::string whole = op ? name : compared.tensor().name + " " + name;
    if (name.empty()) whole = measure::label_of(compared);
    return printable(elide(whole, 100) + (type.empty() ? "" : " (" + type + ")"));
  }

  std::string explanation_of(const ComparedTensor& compared) const {
    const measure::Difference& found = compared.difference;
    if (compared.status == ComparedTensor::Status::OtherShape) return "it has another shape";
    if (found.nans[0] + found.nans[1] > 0) return "a NaN first shows here";
    if (std::isinf(found.error)) return "something that is not finite first shows here";
    const double before = measure::error_of_inputs(found_.runs->comparison, compared);
    if (compared.inputs.empty()) return fmt::format("error {:.3g}", found.error);
    return fmt::format("error {:.3g}, where {} have {:.3g}: {}", found.error,
                       compared.is_certain() ? "its inputs" : "the last tensors compared before it", before,
                       found.error > 10 * before ? "a sudden break" : "drift that has passed the tolerance");
  }

  void print_span(const ComparedTensor& root, Output& out) const {
    if (root.span.size() > 1) {
      out << "  The fault is in one of these " << counted(root.span.size(), "op")
          << ", between which nothing was compared:\n";
      const size_t shown = lists_all_ ? root.span.size() : std::min(root.span.size(), kSpanShown);
      for (ir::OpId id : std::span(root.span).first(shown)) {
        const ir::Op& op = (*module_)[id];
        const std::string name = op.name.empty() ? fmt::format("#{}", id.index) : elide(op.name.view(), 100);
        out << "    " << printable(fmt::format("{} ({})", name, op.type.view())) << "\n";
      }
      if (shown < root.span.size())
        out << "    and " << root.span.size() - shown << " more; --all lists them\n";
    }
    if (!root.unchecked_inputs.empty())
      out << "  The cause may also be an input that was not compared: "
          << printable(elide(join(root.unchecked_inputs, ", "), 200)) << "\n";
  }

  void print_root(uint32_t root, Output& out) const {
    const ComparedTensor& compared = tensors_[root];
    const char* certainty = compared.is_certain() ? "Root: " : "First seen at: ";
    out << "\n"
        << (compared.is_given ? "The cause is an input that differs: " : certainty) << title_of(compared)
        << "\n  " << explanation_of(compared) << "\n";
    for (const auto& [word, pair] :
         {std::pair("first", compared.difference.first), {"worst", compared.difference.worst}}) {
      if (pair)
        out << fmt::format("  {} at {}: expected {:.7g}, got {:.7g}\n", word,
                           measure::index_text(compared, pair->index), pair->expected, pair->actual);
    }
    const ir::OpId op = module_ != nullptr && compared.value ? (*module_)[compared.value].op : ir::OpId();
    if (const std::string line = op ? analysis::SourceLines(*module_).of(op) : ""; !line.empty())
      out << "  It comes from " << printable(line) << "\n";
    print_span(compared, out);
    const std::vector<std::pair<uint32_t, size_t>> tree = found_.spoiled_by(root);
    if (tree.empty()) return;
    out << "  It spoiled " << counted(tree.size(), "tensor") << ":\n";
    for (const auto& [tensor, depth] :
         std::span(tree).first(lists_all_ ? tree.size() : std::min(tree.size(), kSpoiledShown))) {
      out << "    ";
      for (size_t i = 0; i < std::min(depth, kDeepestIndent); ++i) out << "│ ";
      out << fmt::format("├ {}  {:.3g}\n", title_of(tensors_[tensor]), tensors_[tensor].difference.error);
    }
    if (!lists_all_ && tree.size() > kSpoiledShown)
      out << "    └ and " << tree.size() - kSpoiledShown << " more; --all lists them\n";
  }

  /// Drift is a slope, and a break is a step.
  void print_growth(Output& out) const {
    constexpr std::array kLevels = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::vector<double> errors(std::min(tensors_.size(), kGrowthWidth));
    for (size_t i = 0; i < tensors_.size(); ++i) {
      double& error = errors[i * errors.size() / tensors_.size()];
      error = std::max(error, tensors_[i].difference.error);
    }
    out << "\nThe error from the first tensor to the last (· none, ▁ 1e-7, ▅ 1e-3, █ 1):\n  ";
    for (double error : errors)
      out << kLevels[error > 0 ? static_cast<size_t>(std::clamp(std::round(std::log10(error)) + 8, 1.0, 8.0))
                               : 0];
    out << "\n";
  }

  void print_tensors(const Printer& printer) const {
    std::vector<uint32_t> rows;
    for (uint32_t i = 0; i < tensors_.size(); ++i) {
      if (lists_all_ || (measure::verdict_of(tensors_[i]) != "ok" && tensors_[i].spoiler == kNone))
        rows.push_back(i);
    }
    if (rows.empty()) return;
    const size_t count = rows.size();
    if (!lists_all_) rows.resize(std::min(count, kTensorsShown));
    table::Table table = measure::comparison_table(found_.runs->comparison, module_);
    table.keep_rows(rows);
    if (module_ != nullptr) analysis::add_source_column(table, *module_);
    printer.out << "\n";
    printer.brief_table(std::move(table));
    if (count > rows.size())
      printer.out << "and " << count - rows.size() << " more; --all lists every tensor\n";
  }

  const FaultTree& found_;
  const std::vector<ComparedTensor>& tensors_ = found_.tensors();
  const std::vector<uint32_t>& roots_ = found_.roots;
  const ir::Module* module_ = found_.module;
  diff::Verdict verdict_ = found_.runs->verdict();
  bool lists_all_;
};

}  // namespace

FaultTree::FaultTree(std::unique_ptr<workspace::ComparedRuns> compared, const ir::Module* graph)
    : runs(std::move(compared)), module(graph), spoiled_(tensors().size(), [&](auto add) {
        for (uint32_t i = 0; i < tensors().size(); ++i) {
          if (tensors()[i].spoiler != kNone) add(tensors()[i].spoiler, i);
        }
      }) {
  for (uint32_t i = 0; i < tensors().size(); ++i) {
    if (tensors()[i].is_root) roots.push_back(i);
  }
}

std::vector<std::pair<uint32_t, size_t>> FaultTree::spoiled_by(uint32_t root) const {
  std::vector<std::pair<uint32_t, size_t>> tree;
  for (std::vector<std::pair<uint32_t, size_t>> stack = {{root, 0}}; !stack.empty();) {
    const auto [tensor, depth] = stack.back();
    stack.pop_back();
    if (tensor != root) tree.emplace_back(tensor, depth);
    const std::span<const uint32_t> children = spoiled_[tensor];
    for (size_t i = children.size(); i-- > 0;)
      stack.emplace_back(children[i], depth + (i + 1 < children.size() ? 1 : 0));
  }
  return tree;
}

void print_comparison(const FaultTree& found, bool lists_all, const Printer& printer) {
  ComparisonText(found, lists_all).print(printer);
}

}  // namespace irscope::questions
