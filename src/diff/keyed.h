#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "diff/mapping.h"

namespace irscope::diff {

struct Keyed {
  uint64_t key;
  uint32_t node;

  auto operator<=>(const Keyed&) const = default;
};

/// Does a sort-merge join: sorts both lists, and calls `visit(as, bs)` with the nodes of each key that both
/// have.
template <class Visit>
void each_shared_key(std::array<std::vector<Keyed>, 2>& lists, Visit visit) {
  for (std::vector<Keyed>& list : lists) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  }
  std::array<std::span<const Keyed>, 2> rest = {lists[0], lists[1]};
  while (!rest[0].empty() && !rest[1].empty()) {
    const uint64_t key = std::min(rest[0][0].key, rest[1][0].key);
    std::array<std::span<const Keyed>, 2> runs;
    for (Side side : {0, 1}) {
      size_t count = 0;
      while (count < rest[side].size() && rest[side][count].key == key) ++count;
      runs[side] = rest[side].first(count);
      rest[side] = rest[side].subspan(count);
    }
    if (!runs[0].empty() && !runs[1].empty()) visit(runs[0], runs[1]);
  }
}

/// Lists each side's free nodes with their `key(side, node)`. A key of 0 leaves the node out.
template <class Key>
std::array<std::vector<Keyed>, 2> free_nodes_by(const Mapping& mapping, Key key) {
  std::array<std::vector<Keyed>, 2> lists;
  for (Side side : {0, 1}) {
    const Graph& graph = mapping.graph(side);
    for (uint32_t node = 0; node < graph.size(); ++node) {
      if (!mapping.is_free(side, node) || graph[node].kind == Node::Kind::Packaging) continue;
      if (const uint64_t value = key(side, node); value != 0) lists[side].push_back({value, node});
    }
  }
  return lists;
}

}  // namespace irscope::diff
