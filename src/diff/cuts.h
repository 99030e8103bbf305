#pragma once

// A cut is a value that survives a pass, at which one rewrite ends and the next begins.

#include <queue>
#include <set>

#include "diff/ancestry.h"
#include "diff/leftovers.h"
#include "diff/work.h"

namespace irscope::diff {

/// A search along a chain of free ops passes at most this many.
constexpr size_t kLongestSlide = 24;
/// The operands of a rewrite are paired only if it has at most this many on each side.
constexpr size_t kMostOpen = 64;

/// One result of a node.
struct Port {
  uint32_t node = kNone;
  uint32_t port = 0;

  auto operator<=>(const Port&) const = default;
};

/// A value of each graph, which are taken to be the same value.
using Cut = std::array<Port, 2>;

/// The cuts that are known, and what tells a good one from a poor one.
class Cuts {
 public:
  /// Starts with the cuts at the operands of matched ops, and at the values that have kept their names.
  explicit Cuts(const Mapping& mapping);

  const Mapping& mapping() const { return mapping_; }
  const Graph& graph(Side side) const { return mapping_.graph(side); }
  bool is_candidate(Side side, uint32_t node) const { return may_be_rewritten(mapping_, side, node); }
  /// A later result of a normalisation, such as the sum or the mean of its input, does not depend on its
  /// weights.
  const Ancestry& ancestry(Side side, Port value) const;

  /// Does nothing unless free ops give both values.
  void add(Cut cut);
  /// Adds cuts at the given ops, which nothing uses, and which so have only their ancestry to go by.
  void add_dead_ends(const std::array<std::vector<uint32_t>, 2>& nodes);
  /// Returns the latest cut that it has not yet returned, so that the users of a value come before it.
  std::optional<Cut> next();
  /// Lists the ops of the other graph that give the same values as this one.
  std::vector<uint32_t> counterparts(Side side, uint32_t node) const;
  bool has_cut(Side side, uint32_t node) const;

  /// Takes out of the lists the pairs of values of equal ancestry. Among several, those that fit best may go
  /// first, which takes time, since it needs their shapes.
  std::vector<Cut> take_alike(std::array<std::vector<Port>, 2>& open, bool ranks_by_fit) const;
  /// Returns what the free ops of the value's own ancestry do on the way to it.
  Work work_before(Side side, Port value) const;
  /// Estimates what a cut adds to the explanation of the ops before it.
  int cost_of(const Cut& cut) const;

 private:
  int mismatch(const Cut& cut) const;
  std::vector<Port> operands_of(uint32_t match, Side side) const;
  void cut_at_operands(uint32_t index);
  void cut_at_names();

  const Mapping& mapping_;
  Ancestries ancestries_;
  std::array<std::set<Cut>, 2> known_;  // In each, the value of that side comes first.
  std::priority_queue<std::pair<uint32_t, Cut>> queue_;
};

}  // namespace irscope::diff
