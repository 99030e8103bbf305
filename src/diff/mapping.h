#pragma once

// The state that the matchers share: which nodes of one graph correspond to which of the other. A node that
// is in no match yet is called free.

#include <algorithm>
#include <array>
#include <utility>

#include "diff/graph.h"

namespace irscope::diff {

/// Says why nodes were matched. The most reliable reason comes first.
enum class Reason : uint8_t {
  None,
  Origin,
  Kernel,
  Name,
  Weight,
  Structure,
  Operand,
  User,
  Nearby,
  Moved,
  Repair,    ///< It makes the explanation shorter than the first choice did.
  Tie,       ///< It is one of several candidates that nothing tells apart.
  Boundary,  ///< They are what is left between the same matched nodes.
  Absorbed,  ///< An op took over the work of its user.
  Folded,    ///< The nodes are on one side only, and on the other a stored value replaces them.
};

/// 0 and 1 are the two graphs. The matchers treat them alike.
using Side = size_t;

struct Match {
  std::array<std::vector<uint32_t>, 2> nodes;
  Reason reason = Reason::None;

  bool is_pair() const { return nodes[0].size() == 1 && nodes[1].size() == 1; }
  bool has_both_sides() const { return !nodes[0].empty() && !nodes[1].empty(); }
};

class Mapping {
 public:
  Mapping(const Graph& a, const Graph& b)
      : graphs_{&a, &b},
        match_of_{std::vector(a.size(), kNone), std::vector(b.size(), kNone)},
        twin_of_(match_of_) {}

  const Graph& graph(Side side) const { return *graphs_[side]; }
  const std::vector<Match>& matches() const { return matches_; }
  /// Returns the index of the node's match, or kNone.
  uint32_t match_of(Side side, uint32_t node) const { return match_of_[side][node]; }
  bool is_free(Side side, uint32_t node) const { return match_of(side, node) == kNone; }
  /// If a free node computes the same as a matched node of its own graph, returns that node, and otherwise
  /// kNone.
  uint32_t twin_of(Side side, uint32_t node) const { return twin_of_[side][node]; }
  /// Returns the match that gives the node's value on the other side, through its twin if need be, or kNone.
  uint32_t identity(Side side, uint32_t node) const {
    const uint32_t match =
        match_of(side, is_free(side, node) && twin_of(side, node) != kNone ? twin_of(side, node) : node);
    return match != kNone && matches_[match].has_both_sides() ? match : kNone;
  }

  /// The nodes must be free.
  void add(Match match) {
    for (Side side : {0, 1}) {
      for (uint32_t node : match.nodes[side]) match_of_[side][node] = matches_.size();
    }
    matches_.push_back(std::move(match));
  }
  void pair(uint32_t a, uint32_t b, Reason reason) { add({{{{a}, {b}}}, reason}); }
  void join(uint32_t match, Side side, uint32_t node, Reason reason) {
    match_of_[side][node] = match;
    matches_[match].nodes[side].push_back(node);
    matches_[match].reason = reason;
  }
  /// Does the same for a node that comes before the others.
  void join_first(uint32_t match, Side side, uint32_t node, Reason reason) {
    join(match, side, node, reason);
    std::ranges::rotate(matches_[match].nodes[side], matches_[match].nodes[side].end() - 1);
  }
  /// Frees the nodes of a match. It stays in the list, without nodes, until `compact` is called.
  void dissolve(uint32_t match) {
    for (Side side : {0, 1}) {
      for (uint32_t node : matches_[match].nodes[side]) match_of_[side][node] = kNone;
      matches_[match].nodes[side].clear();
    }
  }
  /// Undoes the last `add`.
  void pop() {
    dissolve(matches_.size() - 1);
    matches_.pop_back();
  }
  /// Puts a dissolved pair back in its place.
  void restore(uint32_t match, uint32_t a, uint32_t b) {
    join(match, 0, a, matches_[match].reason);
    join(match, 1, b, matches_[match].reason);
  }
  void compact() {
    for (Match& match : std::exchange(matches_, {})) {
      if (!match.nodes[0].empty() || !match.nodes[1].empty()) add(std::move(match));
    }
  }
  void set_twin(Side side, uint32_t node, uint32_t twin) { twin_of_[side][node] = twin; }

  void swap_sides() {
    std::swap(graphs_[0], graphs_[1]);
    match_of_[0].swap(match_of_[1]);
    twin_of_[0].swap(twin_of_[1]);
    for (Match& match : matches_) match.nodes[0].swap(match.nodes[1]);
  }

 private:
  std::array<const Graph*, 2> graphs_;
  std::vector<Match> matches_;
  std::array<std::vector<uint32_t>, 2> match_of_;
  std::array<std::vector<uint32_t>, 2> twin_of_;
};

}  // namespace irscope::diff
