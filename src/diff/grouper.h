#pragma once

#include <map>

#include "base/disjoint_sets.h"
#include "diff/mapping.h"

namespace irscope::diff {

/// A union-find over the free nodes of both graphs. Each of its sets becomes a match.
class Grouper {
 public:
  explicit Grouper(const Mapping& mapping)
      : offset_(mapping.graph(0).size()),
        sets_(offset_ + mapping.graph(1).size()),
        is_member_(offset_ + mapping.graph(1).size()) {}

  bool has(Side side, uint32_t node) const { return is_member_[index(side, node)]; }
  uint32_t set_of(Side side, uint32_t node) { return sets_.find(index(side, node)); }

  void link(Side side, uint32_t node, Side other_side, uint32_t other) {
    is_member_[index(side, node)] = is_member_[index(other_side, other)] = true;
    sets_.unite(index(side, node), index(other_side, other));
  }

  void add_to_set(uint32_t set, Side side, uint32_t node) {
    is_member_[index(side, node)] = true;
    sets_.unite(index(side, node), set);
  }

  /// Lists the sets. In each, the ops of bodies come first, so that the last node gives the result.
  std::vector<Match> sets(const Mapping& mapping) {
    std::map<uint32_t, Match> by_set;
    for (Side side : {0, 1}) {
      const Graph& graph = mapping.graph(side);
      for (bool is_detached : {true, false}) {
        for (uint32_t node : graph.order()) {
          if (has(side, node) && graph.is_detached(node) == is_detached)
            by_set[set_of(side, node)].nodes[side].push_back(node);
        }
      }
    }
    std::vector<Match> matches;
    matches.reserve(by_set.size());
    for (auto& [set, match] : by_set) matches.push_back(std::move(match));
    return matches;
  }

  /// Adds each set to the mapping as a match. A set with nodes on one side only gets Reason::Folded.
  void add_to(Mapping& mapping, Reason reason) {
    for (Match& match : sets(mapping)) {
      match.reason = match.has_both_sides() ? reason : Reason::Folded;
      mapping.add(std::move(match));
    }
  }

 private:
  uint32_t index(Side side, uint32_t node) const { return side == 0 ? node : offset_ + node; }

  uint32_t offset_;
  DisjointSets sets_;
  std::vector<bool> is_member_;
};

}  // namespace irscope::diff
