#pragma once

// Ops that make a tensor from a shape, or give its elements another shape. Axes count from the end if
// negative.

#include <functional>

#include "ops/node.h"

namespace irscope::ops {

/// Fills in the elements of `result`, if it is small and those of `x` are known. `place` turns an index into
/// `result` into the index into `x`.
Fact with_elements_of(const Fact& x, Fact result, const std::function<void(Numbers& index)>& place);
/// The elements of `x` in the shape of `result`, which must be small; unknown ones if `x` has none.
std::vector<Element> elements_broadcast(const Fact& x, const Fact& result);

Fact shape_of(const Fact& x, std::string_view dtype = "int64");
/// A tensor whose dims are the elements of `shape`. A negative one is unknown.
Fact shaped(const Fact& shape, std::string_view dtype);
/// The same, with `value`'s first element throughout.
Fact filled(const Fact& shape, const Fact& value, std::string_view dtype);
Fact range(const Fact& start, const Fact& limit, const Fact& step, std::string_view dtype);

/// One dim may be -1, for what is left; with `zero_copies`, a 0 stands for the dim of `x` in its place.
Fact reshape(const Fact& x, const std::optional<Sizes>& dims, bool zero_copies);
/// Merges the axes from `first` to `last`.
Fact flatten(const Fact& x, int64_t first, int64_t last);
/// A matrix with the axes before `axis` as its rows.
Fact as_matrix(const Fact& x, int64_t axis);
/// Without axes, drops every dim of 1. With `is_lenient`, an axis that is longer stays.
Fact squeeze(const Fact& x, const Fact& axes, bool is_lenient = false);
/// The axes are places in the result.
Fact unsqueeze(const Fact& x, const Fact& axes);
Fact insert_axis(const Fact& x, int64_t axis, Size size = 1);
/// Without an order, reverses the axes.
Fact transpose(const Fact& x, const Fact& order);
/// Broadcasts `x` and the shape against each other. A dim of -1 keeps that of `x`.
Fact expand(const Fact& x, const Fact& shape);
/// Both are aligned at their last axes.
Fact tile(const Fact& x, const Fact& repeats);

enum class PadOrder : uint8_t {
  Pairs,        ///< Before and after the first axis, then the next.
  BeforesFirst  ///< Before every axis, and then after every axis.
};
/// Without `axes`, the amounts are for all.
Fact pad(const Fact& x, const Fact& amounts, PadOrder order, const Fact& axes = Fact::absent());

/// Gives the axes from `first` on these sizes, or with `scale`, multiplies them and rounds down.
Fact resize(const Fact& x, size_t first, const std::optional<Sizes>& sizes);
Fact scale(const Fact& x, size_t first, const std::vector<Element>& factors);
/// Moves blocks of `block` by `block` from the channels into the two spatial axes; if it is negative, back.
Fact depth_to_space(const Fact& x, int64_t block, bool has_channels_last);

}  // namespace irscope::ops
