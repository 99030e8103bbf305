#include "cli/compare_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"

namespace irscope::cli {
namespace {

using measure::ComparedTensor;

constexpr size_t kSpoiledShown = 8;
constexpr size_t kSpanShown = 12;
constexpr size_t kRootsShown = 10;
constexpr size_t kTensorsShown = 12;
constexpr size_t kGrowthWidth = 72;
constexpr size_t kDeepestIndent = 12;

class ComparisonReport {
 public:
  ComparisonReport(const workspace::ComparedRuns& runs, const ir::Module* module, bool lists_all)
      : runs_(runs),
        tensors_(runs.comparison.tensors),
        verdict_(runs.verdict()),
        module_(module),
        lists_all_(lists_all),
        spoiled_(tensors_.size(), [&](auto add) {
          for (uint32_t i = 0; i < tensors_.size(); ++i) {
            if (tensors_[i].spoiler != kNone) add(tensors_[i].spoiler, i);
          }
        }) {
    for (uint32_t i = 0; i < tensors_.size(); ++i) {
      if (tensors_[i].is_root) roots_.push_back(i);
    }
  }

  void write(Output& out) const {
    JsonWriter json(out);
    json.begin_object()
        .field("ok", verdict_ == diff::Verdict::Same)
        .field("verdict", diff::name_of(verdict_))
        .field("partial", runs_.is_partial())
        .key("roots")
        .begin_array();
    std::set<ir::OpId> listed;
    for (uint32_t root : roots_) {
      const ComparedTensor& tensor = tensors_[root];
      const auto finish = [&] {
        json.field("tensor", root)
            .field("spoiled", tree_of(root).size())
            .field("certain", tensor.is_certain())
            .end_object();
      };
      if (module_ == nullptr) {
        write_op(tensor, json.begin_object());
        finish();
      }
      for (ir::OpId op : tensor.span.empty() ? std::vector{op_of(tensor)} : tensor.span) {
        if (!op || !listed.insert(op).second) continue;
        write_op_fields(*module_, op, json.begin_object());
        finish();
      }
    }
    json.end_array().key("differing_inputs").begin_array();
    for (uint32_t root : roots_) {
      if (tensors_[root].is_given) json.value(tensors_[root].tensor().name);
    }
    json.end_array().key("notes").strings(runs_.comparison.notes).key("tensors").begin_array();
    for (const ComparedTensor& it : tensors_) write_tensor(it, json);
    json.end_array().end_object();
  }

  void print(Console& console) const {
    std::map<std::string_view, size_t> counts;
    for (const ComparedTensor& it : tensors_) ++counts[measure::verdict_of(it)];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [verdict, count] : counts)
      parts.push_back(fmt::format("{} {}", with_commas(static_cast<int64_t>(count)), verdict));
    console.out << counted(tensors_.size(), "tensor") << ": " << join(parts, ", ") << ".\n";
    if (verdict_ == diff::Verdict::CannotTell)
      console.out << "Cannot tell whether the runs agree: some of their tensors could not be read.\n";
    for (uint32_t root :
         std::span(roots_).first(lists_all_ ? roots_.size() : std::min(roots_.size(), kRootsShown)))
      print_root(root, console.out);
    if (!roots_.empty()) console.out << "\nA second fault downstream of a root may be hidden by it.\n";
    if (verdict_ == diff::Verdict::Different && tensors_.size() > 2) print_growth(console.out);
    print_tensors(console);
  }

 private:
  ir::OpId op_of(const ComparedTensor& it) const {
    return module_ != nullptr && it.value ? (*module_)[it.value].op : ir::OpId();
  }

  /// Without a graph, a dump's own id for the tensor stands for the op's.
  JsonWriter& write_op(const ComparedTensor& it, JsonWriter& json) const {
    if (!op_of(it))
      return json.field("id", it.tensor().id)
          .field("name", it.tensor().op_name)
          .field("type", it.tensor().op_type);
    write_op_fields(*module_, op_of(it), json);
    return json;
  }

  static void write_pair(const ComparedTensor& it, const std::optional<measure::ElementPair>& pair,
                         JsonWriter& json) {
    if (!pair) {
      void(json.null());
      return;
    }
    json.begin_object().key("index").numbers(measure::index_in(it, pair->index));
    json.key("expected").exact(pair->expected).key("actual").exact(pair->actual).end_object();
  }

  void write_tensor(const ComparedTensor& it, JsonWriter& json) const {
    const measure::Difference& found = it.difference;
    json.begin_object()
        .field("name", it.tensor().name)
        .field("value_name", it.tensor().value_name)
        .field("ok", it.status == ComparedTensor::Status::Agrees)
        .field("verdict", measure::verdict_of(it));
    for (size_t side : {0, 1}) {
      json.key(side == 0 ? "expected" : "actual");
      it.sides[side] == nullptr ? json.null()
                                : json.begin_object()
                                      .field("name", it.sides[side]->name)
                                      .field("dtype", it.sides[side]->dtype)
                                      .key("dims")
                                      .numbers(it.sides[side]->dims)
                                      .field("nans", found.nans[side])
                                      .field("infs", found.infinities[side])
                                      .end_object();
    }
    op_of(it) || !it.tensor().op_name.empty() ? write_op(it, json.key("op").begin_object()).end_object()
                                              : json.key("op").null();
    const bool has_figures = it.status <= ComparedTensor::Status::Differs;
    for (const auto& [key, number] : {std::pair("error", found.error),
                                      {"max_abs", found.max_abs},
                                      {"max_rel", found.max_rel},
                                      {"tolerance", found.limit}})
      has_figures ? json.key(key).exact(number) : json.key(key).null();
    found.cosine ? json.key("cosine").exact(*found.cosine) : json.key("cosine").null();
    write_pair(it, found.first, json.field("failures", found.failures).key("first"));
    write_pair(it, found.worst, json.key("worst"));
    json.key("span").begin_array();
    for (ir::OpId op : it.span) {
      write_op_fields(*module_, op, json.begin_object());
      json.end_object();
    }
    json.end_array().key("unchecked_inputs").strings(it.unchecked_inputs);
    json.key("inputs")
        .numbers(it.inputs)
        .field("spoiled_by", it.spoiler == kNone ? std::nullopt : std::optional(it.spoiler))
        .end_object();
  }

  /// What a root spoiled, each with its depth: a chain stays at one depth, and goes deeper only where it
  /// forks.
  std::vector<std::pair<uint32_t, size_t>> tree_of(uint32_t root) const {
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

  std::string title_of(const ComparedTensor& it) const {
    const ir::OpId op = op_of(it);
    const std::string name = op ? (*module_)[op].name.string() : it.tensor().op_name;
    const std::string type = op ? (*module_)[op].type.string() : it.tensor().op_type;
    const std::string whole = name.empty() ? measure::label_of(it)
                              : op         ? name
                                           : it.tensor().name + " " + name;
    return printable(elide(whole, 100) + (type.empty() ? "" : " (" + type + ")"));
  }

  std::string account_of(const ComparedTensor& it) const {
    const measure::Difference& found = it.difference;
    if (it.status == ComparedTensor::Status::OtherShape) return "it has another shape";
    if (found.nans[0] + found.nans[1] > 0) return "a NaN first shows here";
    if (std::isinf(found.error)) return "something that is not finite first shows here";
    const double before = measure::error_of_inputs(runs_.comparison, it);
    if (it.inputs.empty()) return fmt::format("error {:.3g}", found.error);
    return fmt::format("error {:.3g}, where {} have {:.3g}: {}", found.error,
                       it.is_certain() ? "its inputs" : "the last tensors compared before it", before,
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
    const ComparedTensor& it = tensors_[root];
    out << "\n"
        << (it.is_given       ? "The cause is an input that differs: "
            : it.is_certain() ? "Root: "
                              : "First seen at: ")
        << title_of(it) << "\n  " << account_of(it) << "\n";
    for (const auto& [word, pair] :
         {std::pair("first", it.difference.first), {"worst", it.difference.worst}}) {
      if (pair)
        out << fmt::format("  {} at {}: expected {:.7g}, got {:.7g}\n", word,
                           measure::index_text(it, pair->index), pair->expected, pair->actual);
    }
    print_span(it, out);
    const std::vector<std::pair<uint32_t, size_t>> tree = tree_of(root);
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

  void print_tensors(Console& console) const {
    std::vector<uint32_t> rows;
    for (uint32_t i = 0; i < tensors_.size(); ++i) {
      if (lists_all_ || (measure::verdict_of(tensors_[i]) != "ok" && tensors_[i].spoiler == kNone))
        rows.push_back(i);
    }
    if (rows.empty()) return;
    const size_t count = rows.size();
    if (!lists_all_) rows.resize(std::min(count, kTensorsShown));
    table::Table table = measure::comparison_table(runs_.comparison, module_);
    table.keep_rows(rows);
    console.out << "\n";
    print_brief_table(std::move(table), console);
    if (count > rows.size())
      console.out << "and " << count - rows.size() << " more; --all lists every tensor\n";
  }

  const workspace::ComparedRuns& runs_;
  const std::vector<ComparedTensor>& tensors_;
  diff::Verdict verdict_;
  const ir::Module* module_;
  bool lists_all_;
  Buckets<> spoiled_;
  std::vector<uint32_t> roots_;
};

}  // namespace

void report_comparison(const workspace::ComparedRuns& runs, const ir::Module* module, const Request& request,
                       Console& console) {
  if (request.style == Style::Csv || request.style == Style::Markdown) {
    print_table(measure::comparison_table(runs.comparison, module), request.style, console);
    return;
  }
  const ComparisonReport report(runs, module, request.all);
  request.style == Style::Json ? report.write(console.out) : report.print(console);
}

}  // namespace irscope::cli
