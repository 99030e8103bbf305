#pragma once

// Keeps account of which free ops each rewrite has taken in, and of what it still reads.

#include "diff/cuts.h"

namespace irscope::diff {

/// A rewrite looks through at most this many ops that it shares with others.
constexpr size_t kMostShared = 128;

/// A rewrite while it grows.
struct Draft {
  uint32_t id = 0;
  std::pair<Side, uint32_t> first;  ///< The op from which it grew.
  std::array<std::vector<uint32_t>, 2> members;
  std::array<std::vector<Port>, 2> open;  ///< What the members read, apart from static values.
  std::array<std::vector<uint32_t>, 2> shared;
  std::array<Work, 2> work;
  /// The types of the members, and of the ops in their bodies. Shared ops count, since a pass may copy those.
  std::array<Bag, 2> plain_ops;
  std::array<Bag, 2> inner_ops;
  std::array<bool, 2> has_body{};
  bool has_call = false;

  /// Returns what one side must still take in, if the other side's bodies spell that out.
  Bag lacking(Side side) const;
};

class Drafts {
 public:
  explicit Drafts(const Cuts& cuts);

  /// Starts a rewrite with the ops that give the cut's values, unless both are in rewrites already.
  std::optional<Draft> start(const Cut& cut);
  /// Returns whether the node may join a rewrite, and has not.
  bool is_unclaimed(Side side, uint32_t node) const {
    return cuts_.is_candidate(side, node) && draft_of_[side][node] == kNone;
  }
  /// Users among `passed` count as inside.
  bool is_used_outside(const Draft& draft, Side side, uint32_t node,
                       std::span<const uint32_t> passed = {}) const;
  /// An op that others use too may join only if the other side has a result to spare.
  bool may_take(const Draft& draft, Side side, uint32_t node) const;
  /// Adds an op to the rewrite, with the ops that give its results in the other graph.
  void take(Draft& draft, Side first_side, uint32_t first);
  /// Puts an op's operands in place of its results among what the rewrite reads.
  void open_operands(Draft& draft, Side side, uint32_t node);

  /// Lists the ops of each rewrite. Those that give the same value have become one.
  std::vector<Match> matches() { return grouper_.sets(cuts_.mapping()); }

 private:
  const Graph& graph(Side side) const { return cuts_.graph(side); }
  /// Returns whether a user keeps its operand from being fused away. One that reads only the shape does not,
  /// nor does a dead reshape that an earlier pass has bypassed.
  bool is_live_user(Side side, const Edge& edge) const;
  /// Counts the values that the rewrite gives to others.
  size_t result_count(const Draft& draft, Side side) const;

  const Cuts& cuts_;
  Grouper grouper_;
  std::array<std::vector<uint32_t>, 2> draft_of_;
  uint32_t count_ = 0;
};

}  // namespace irscope::diff
