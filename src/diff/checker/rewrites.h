#pragma once

// The inside of one change of several ops.

#include <unordered_map>

#include "diff/checker/wiring.h"

namespace irscope::diff {

/// Gives the comparer what a rewrite has altered that it should have kept: an attribute or an operand of its
/// one product, or an outside value that it reads in the place of another.
void compare_rewrite(Context& context, Wiring& wiring, uint32_t change);

/// Names the ops and the values of a change by the part that they play in it, so that like changes can be
/// laid side by side. An op's position follows from its type and from how its result reaches the end of the
/// change. Casts and identities, which come and go, do not count on the way.
class ChangeLayout {
 public:
  ChangeLayout(const Context& context, uint32_t change);

  uint64_t position_of(Side side, ir::OpId op) const { return positions_[side].at(op.index); }
  /// Of a value that is made inside the change; or for one of the later graph, where the old ops read it.
  std::optional<uint64_t> place_of(Side side, const Source& source) const;
  std::optional<uint64_t> place_among_old_reads(const Source& after) const;

  std::span<const ir::Attr* const> old_attrs(Str name) const;
  /// The only old op of the kind of this new one, if that kind is a product, a pooling or a normalization.
  const ir::Op* old_op_like(const ir::Op& after) const;

 private:
  void lay_out(Side side, const std::vector<ir::OpId>& ops);

  const Context& context_;
  uint32_t change_;
  Both<std::unordered_map<uint32_t, uint64_t>> positions_;  // By op.
  std::unordered_map<uint64_t, uint64_t> old_reads_;        // By origin: the places at which it is read.
  std::unordered_map<Str, std::vector<const ir::Attr*>> old_attrs_;
  std::map<ir::OpKind, const ir::Op*> old_by_kind_;  // Null for a kind that several have.
};

}  // namespace irscope::diff
