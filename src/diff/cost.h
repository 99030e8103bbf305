#pragma once

// The objective that the matchers work towards: the best explanation is the shortest. Its length is the
// number of things that a reader must take in, and these weights count them. Ops that are paired and
// unchanged cost nothing.

#include <span>

#include "diff/ancestry.h"
#include "diff/repeats.h"

namespace irscope::diff {

/// An op that only one graph has must be named.
constexpr int kOpCost = 1;
/// A computation that is part of no larger rewrite is a change of its own, which must say where it is.
constexpr int kChangeCost = 2;
/// An operand that comes from elsewhere must name the old source and the new one.
constexpr int kOperandCost = 2;
/// A pair that differs in its attributes, or else in its spelling or its result's type, must say so.
constexpr int kDetailCost = 1;
/// Like changes share a line, so an op that fares otherwise than the ops like it must be told apart.
constexpr int kOddCost = 1;

/// Measures a mapping, which may be changing.
class CostModel {
 public:
  CostModel(const Mapping& mapping, const Ancestries& ancestries)
      : mapping_(mapping), ancestries_(ancestries) {}

  /// Settles what is usual for like ops. Until this is called, no op is odd.
  void take_vote() { repeats_.emplace(mapping_); }
  bool is_odd(Side side, uint32_t node, uint32_t partner) const {
    return repeats_ && repeats_->is_odd(side, node, partner);
  }

  /// Returns the node's share of the cost. The two nodes of a pair each return the cost of the pair.
  int cost_of(Side side, uint32_t node) const;
  /// Returns what it costs besides to take the node out of its pair: one more change, unless it can join the
  /// free ops next to it.
  int cost_of_freeing(Side side, uint32_t node) const;
  int total() const;

 private:
  int cost_of_pair(uint32_t a, uint32_t b) const;
  int count_differing_operands(uint32_t a, uint32_t b) const;
  int count_differing_slots(std::span<const Edge> as, std::span<const Edge> bs) const;
  bool have_same_source(const Edge& a, const Edge& b) const;

  const Mapping& mapping_;
  const Ancestries& ancestries_;
  std::optional<Repeats> repeats_;
};

}  // namespace irscope::diff
