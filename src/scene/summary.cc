#include "scene/summary.h"

#include <algorithm>

#include "base/text.h"
#include "scene/card.h"

namespace irscope::scene {
namespace {

constexpr size_t kMostOps = 4;
constexpr size_t kLongestText = 31;
constexpr size_t kLongestOpName = 18;
constexpr int kMovesData = 4;

/// The lower the rank, the more an op says about the frame that it is in.
int rank_of(Family family) {
  switch (family) {
    case Family::Product:
      return 0;
    case Family::Normalization:
    case Family::Activation:
      return 1;
    case Family::Pooling:
    case Family::Control:
    case Family::Call:
    case Family::Other:
      return 2;
    case Family::Arithmetic:
      return 3;
    default:
      return kMovesData;
  }
}

struct Entry {
  std::string_view word;
  Family family;
  uint32_t first;  // The first part with that word, which gives the program's order.
};

bool adds_bias(const Outline& outline, std::span<const uint32_t> wires) {
  const auto is_vector = [&](uint32_t index) {
    const Wire& wire = outline.wires[index];
    return outline.parts[wire.from].is_folded && wire.value->role != ir::ValueRole::Constant &&
           wire.type != nullptr && wire.type->dims.size() == 1;
  };
  return std::ranges::any_of(wires, is_vector);
}

std::string_view word_for(const Outline& outline, const Buckets<>& wires_into, uint32_t index,
                          bool has_product) {
  const Part& part = outline.parts[index];
  const ir::Dialect& dialect = part.module->dialect();
  std::string_view word = dialect.title_of(*part.op);
  if (word == dialect.title(part.op->type)) word = dialect.bare_name(part.op->type);
  // A long name ends in what it is, as `_scaled_dot_product_efficient_attention` does.
  if (word.size() > kLongestOpName && !word.ends_with('_')) word.remove_prefix(word.rfind('_') + 1);
  return has_product && (word == "add" || word == "Add") && adds_bias(outline, wires_into[index]) ? "bias"
                                                                                                  : word;
}

}  // namespace

bool is_per_element(const Part& frame) {
  if (frame.op == nullptr || frame.op->is_syntax || frame.op_kind() == ir::OpKind::Call) return false;
  const ir::Dialect& dialect = frame.module->dialect();
  return dialect.is_kernel(*frame.op) && !dialect.runs_regions(*frame.op);
}

bool is_fusion(const Part& frame) {
  if (frame.op == nullptr || !frame.is_frame || is_per_element(frame)) return false;
  return frame.module->dialect().is_kernel(*frame.op) ||
         (frame.op->callee && (*frame.module)[frame.op->callee].is_kernel);
}

Summary summary_of(const Outline& outline, const Buckets<>& children, const Buckets<>& wires_into,
                   uint32_t frame) {
  std::vector<uint32_t> ops;
  for (std::vector<uint32_t> stack(children[frame].begin(), children[frame].end()); !stack.empty();) {
    const uint32_t index = stack.back();
    stack.pop_back();
    const Part& part = outline.parts[index];
    if (part.is_frame && !is_per_element(part)) {
      stack.insert(stack.end(), children[index].begin(), children[index].end());
    } else if (part.op != nullptr && !part.op->is_syntax && !part.is_terminal()) {
      ops.push_back(index);
    }
  }
  const bool has_product =
      std::ranges::any_of(ops, [&](uint32_t op) { return family_of(outline.parts[op]) == Family::Product; });
  TextMap<Entry> by_word;
  for (uint32_t index : ops) {
    const std::string_view word = word_for(outline, wires_into, index, has_product);
    const Family family = outline.parts[index].is_frame ? Family::Pooling : family_of(outline.parts[index]);
    Entry& entry = by_word.try_emplace(word, Entry{word, family, index}).first.value();
    entry.first = std::min(entry.first, index);
  }
  std::vector<Entry> entries;
  for (const auto& [word, entry] : by_word) entries.push_back(entry);
  if (entries.empty()) return {};
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(rank_of(entry.family), entry.first); });
  const Family family = entries[0].family;
  if (rank_of(family) < kMovesData)
    std::erase_if(entries, [](const Entry& entry) { return rank_of(entry.family) == kMovesData; });
  size_t count = 1;
  for (size_t length = entries[0].word.size(); count < std::min(entries.size(), kMostOps); ++count) {
    length += entries[count].word.size() + 3;
    if (length > kLongestText) break;
  }
  std::ranges::sort(std::span(entries).first(count), {}, &Entry::first);
  std::vector<std::string> words;
  words.reserve(count + 1);
  for (size_t i = 0; i < count; ++i) words.emplace_back(entries[i].word);
  if (count < entries.size()) words.emplace_back("…");
  return {join(words, " + "), family};
}

}  // namespace irscope::scene
