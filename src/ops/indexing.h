#pragma once

// Ops that join, cut, pick from or reduce tensors. Axes count from the end if negative.

#include "ops/node.h"

namespace irscope::ops {

Fact concat(const std::vector<Fact>& pieces, int64_t axis);
Fact stack(std::vector<Fact> pieces, int64_t axis);
/// One size may be -1, for what is left.
std::vector<Fact> split(const Fact& x, int64_t axis, Sizes sizes);
/// The last piece is shorter if they do not come out even.
std::vector<Fact> split_evenly(const Fact& x, int64_t axis, int64_t count);
/// The pieces along an axis, each without it. Empty if the axis's length is not known.
std::vector<Fact> unstack(const Fact& x, int64_t axis);

/// As in Python: a bound counts from the end if negative, and is clamped. One that is left out is the far
/// end.
struct Range {
  int64_t axis = 0;
  std::optional<Size> begin;
  std::optional<Size> end;
  Size step = 1;
  bool starts_inside = false;  ///< Going backwards from before the first element takes that one, not none.
};
Fact slice(const Fact& x, const std::vector<Range>& ranges);
/// From parallel lists. Without axes they are for the first ones, and without steps those are 1.
Fact slice(const Fact& x, const Fact& begins, const Fact& ends, const Fact& axes, const Fact& steps,
           bool starts_inside = false);

/// Replaces the axis by the shape of the indices, less their first `batch` axes.
Fact gather(const Fact& x, const Fact& indices, int64_t axis, int64_t batch = 0);
/// The last axis of the indices holds places in the axes of `x` after the first `batch`.
Fact gather_nd(const Fact& x, const Fact& indices, int64_t batch = 0);
/// The shortest of the axes that those indices name: a number below it is a valid index on any of them.
Size shortest_indexed_axis(const Fact& x, const Fact& indices, int64_t batch = 0);

/// With no axes, reduces all.
Fact reduce(const Fact& x, const Fact& axes, bool keeps_dims);
/// The same for a product, which is folded since it gives the size of a shape.
Fact reduce_product(const Fact& x, const Fact& axes, bool keeps_dims);

}  // namespace irscope::ops
