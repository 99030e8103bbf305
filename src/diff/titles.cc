#include "diff/titles.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "diff/vocabulary.h"
#include "diff/work.h"

namespace irscope::diff {
namespace {

/// A longer list of ops is shown as a count of each type, and at most this many types.
constexpr size_t kMaxSpelledOut = 8;
/// Casts are named beside fewer other ops than this.
constexpr size_t kFewOps = 3;

std::string with_count(const std::string& title, size_t count) {
  return count > 1 ? fmt::format("{} {}", count, title) : title;
}

}  // namespace

std::string title_in(const Graph& graph, ir::OpId id) {
  const ir::Op& op = *graph[id.index].op;
  // A kernel of one op is easier to recognise by its name, without the counter, than as one more call.
  const ir::Dialect& dialect = graph.module().dialect();
  const std::string_view kernel = graph.module().kernel_of(id);
  const std::string_view word = kernel.substr(0, kernel.find_last_not_of("0123456789") + 1);
  const bool is_single = !word.empty() && kernel == op.name.view() && !dialect.is_list_of_ops(kernel);
  return std::string(is_single ? word : dialect.title_of(op));
}

std::string_view shape_name(const Graph& graph, std::span<const ir::OpId> ops) {
  using enum Operation;
  std::map<Operation, int> count;
  std::map<ir::OpKind, int> kinds;
  int total = 0;
  for (ir::OpId op : ops) {
    const Node& node = graph[op.index];
    if (!computes(node)) continue;
    ++count[operation_of(graph.module(), *node.op)];
    ++kinds[node.op->kind];
    ++total;
  }
  const int products = kinds[ir::OpKind::MatMul] + kinds[ir::OpKind::Convolution];
  const int reductions = kinds[ir::OpKind::Reduce];
  const bool spells_softmax = count[Exp] == 1 && reductions > 0 && count[Divide] > 0;
  if (kinds[ir::OpKind::MatMul] >= 2 && count[Softmax] + (spells_softmax ? 1 : 0) == 1) return "attention";
  if (products > 0 || total < 2) return "";
  if (count[Root] == 1 && reductions > 0 && reductions <= 2 && count[Multiply] + count[Divide] > 0 &&
      count[Exp] + count[Erf] + count[Tanh] == 0)
    return count[Subtract] > 0 ? "layer norm" : "RMS norm";
  if (count[Root] > 0) return "";
  if (spells_softmax && count[Subtract] <= 1) return "softmax";
  if (reductions > 0 || count[Add] == 0) return "";
  const bool has_cube = count[Power] > 0 || count[Multiply] >= 6;
  return (count[Erf] == 1 && count[Multiply] >= 2) || (count[Tanh] == 1 && has_cube && count[Multiply] >= 3)
             ? "GELU"
             : "";
}

std::string tally_text(const Tally& tally) {
  std::vector<std::pair<std::string, size_t>> ranked(tally.begin(), tally.end());
  std::ranges::stable_sort(ranked, std::greater<>(), &std::pair<std::string, size_t>::second);
  std::vector<std::string> words;
  for (const auto& [title, count] : ranked) {
    if (count > 0) words.push_back(with_count(title, count));
  }
  return join(words, " + ");
}

OpList::Weight OpList::weight_of(const Graph& graph, uint32_t node) {
  if (graph[node].is_stored) return Weight::Stored;
  if (graph[node].is_static) return Weight::Static;
  if (graph[node].is_cast_or_identity) return Weight::Cast;
  if (!computes(graph[node])) return Weight::Movement;
  if (graph[node].is_matmul_or_conv()) return Weight::Product;
  return work_of(graph, node).has_function ? Weight::Function : Weight::Arithmetic;
}

OpList::OpList(const Graph& graph, std::span<const ir::OpId> ops, bool in_full)
    : shape_(shape_name(graph, ops)) {
  const auto is_body = [&](ir::OpId op) { return graph.is_detached(op.index); };
  const bool has_more = !std::ranges::all_of(ops, is_body);
  for (ir::OpId op : ops) {
    // The body of a shared function goes with only one of its calls.
    const Weight weight = has_more && is_body(op) ? Weight::Body : weight_of(graph, op.index);
    items_.push_back({in_full ? graph[op.index].op->type.string() : title_in(graph, op), weight});
    least_ = std::min(least_, std::max(weight, Weight::Arithmetic));
    ++total_[items_.back().title];
  }
  common_ = total_;
}

std::string OpList::key() const {
  Tally main;
  for (const Item& item : items_) main[item.title] += item.weight <= least_ ? 1 : 0;
  return tally_text(main);
}

void OpList::merge(const OpList& other) {
  ++changes_;
  if (shape_ != other.shape_) shape_ = "";
  for (const auto& [title, count] : other.total_) total_[title] += count;
  for (auto& [title, count] : common_)
    count = other.common_.contains(title) ? std::min(count, other.common_.at(title)) : 0;
}

std::vector<OpList::Item> OpList::items_to_name() const {
  const auto up_to = [&](Weight weight) {
    std::vector<Item> items;
    Tally left = common_;
    for (const Item& item : items_) {
      if (item.weight > weight || left[item.title] == 0) continue;
      --left[item.title];
      items.push_back(item);
    }
    return items;
  };
  const Weight with_movement = std::max(least_, Weight::Movement);
  const size_t count = up_to(with_movement).size();
  if (count > kMaxSpelledOut || !shape_.empty()) return up_to(least_);
  if (count == 1 && least_ < Weight::Static && up_to(Weight::Static).size() == 2)
    return up_to(Weight::Static);
  // What became of a constant is told with the constant.
  if (least_ == Weight::Static && up_to(Weight::Stored).size() == count + 1 && count <= kFewOps)
    return up_to(Weight::Stored);
  return count < kFewOps ? up_to(std::max(least_, Weight::Cast)) : up_to(with_movement);
}

std::string OpList::text(Tally& unnamed) const {
  std::vector<Item> items = items_to_name();
  std::vector<std::string> words;
  Tally named;
  for (const Item& item : items) ++named[item.title];
  if (items.size() <= kMaxSpelledOut) {
    for (const Item& item : items) words.push_back(item.title);
  } else {
    std::ranges::stable_sort(
        items, {}, [&](const Item& item) { return std::tuple(item.weight, ~named[item.title], item.title); });
    Tally shown;
    for (const Item& item : items) {
      if (shown.size() < kMaxSpelledOut && shown.emplace(item.title, named[item.title]).second)
        words.push_back(with_count(item.title, named[item.title]));
    }
    if (shown.size() < named.size()) words.emplace_back("…");
    named = std::move(shown);
  }
  for (const auto& [title, count] : total_) unnamed[title] += count - changes_ * named[title];
  return shape_.empty() ? join(words, " + ") : fmt::format("{} ({})", shape_, join(words, " + "));
}

}  // namespace irscope::diff
