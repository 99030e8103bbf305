// Lets a diff's picture show each pattern once.

#include <algorithm>
#include <unordered_map>

#include "base/hash.h"
#include "scene/merge.h"
#include "scene/summary.h"

namespace irscope::scene {
namespace {

/// Up to this many marked boxes are all drawn.
constexpr size_t kFewChanges = 60;

/// Hashes the patterns that each op is in. Changes that the summary tells apart are then drawn apart too.
std::unordered_map<const ir::Op*, uint64_t> patterns_by_op(const Outline& outline, const diff::Diff& diff) {
  std::unordered_map<const ir::Op*, uint64_t> hashes;
  for (size_t pattern = 0; pattern < diff.patterns.size(); ++pattern) {
    for (uint32_t index : diff.patterns[pattern].changes) {
      for (ir::OpId op : diff.changes[index].before) hashes[&(*outline.earlier)[op]] += mix(pattern, 1);
      for (ir::OpId op : diff.changes[index].after)
        hashes[&(*outline.parts[0].module)[op]] += mix(pattern, 1);
    }
  }
  return hashes;
}

}  // namespace

std::vector<bool> repeated_changes(Outline& outline, const diff::Diff& diff) {
  std::vector<bool> is_repeat(outline.parts.size());
  const auto is_marked = [](const Part& part) { return part.mark != Mark::None && part.is_shown(); };
  if (static_cast<size_t>(std::ranges::count_if(outline.parts, is_marked)) <= kFewChanges) return is_repeat;
  std::unordered_map<const ir::Op*, uint64_t> patterns = patterns_by_op(outline, diff);
  const Buckets<> children = outline.children();
  std::unordered_map<uint64_t, uint32_t> first_of;
  // A unit is a rewrite, a fusion, or else one box. The walk is in program order.
  for (std::vector<uint32_t> stack = {0}; !stack.empty();) {
    const uint32_t index = stack.back();
    stack.pop_back();
    const Part& part = outline.parts[index];
    if (part.is_frame && part.kind != Part::Kind::Rewrite && !is_fusion(part)) {
      stack.insert(stack.end(), children[index].rbegin(), children[index].rend());
      continue;
    }
    const std::vector<uint32_t> unit = Outline::subtree(children, index);
    uint64_t hash = 0;
    for (uint32_t member : unit) {
      const Part& inner = outline.parts[member];
      if (inner.mark == Mark::None) continue;
      hash += mix(mix(inner.op != nullptr ? inner.op->type.hash() : 0, static_cast<uint64_t>(inner.mark)),
                  patterns[inner.op]);
    }
    if (hash == 0) continue;
    const auto [first, is_new] = first_of.try_emplace(hash, index);
    if (is_new) continue;
    ++outline.parts[first->second].copies;
    for (uint32_t member : unit) is_repeat[member] = true;
  }
  return is_repeat;
}

}  // namespace irscope::scene
