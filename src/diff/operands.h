#pragma once

#include <vector>

#include "diff/mapping.h"

namespace irscope::diff {

/// An operand of a match in each graph; null where one graph has none in that place.
using OperandPair = std::array<const Edge*, 2>;

/// Lines up the data that enters a match from outside it. An ordered op goes by position. Otherwise the
/// operands that are the same on both sides find each other, and the rest pair off in order.
std::vector<OperandPair> line_up_operands(const Mapping& mapping, uint32_t match);

/// The node, or if it is a free cast or identity, what is above the run of such ops.
uint32_t past_free_thin_ops(const Mapping& mapping, Side side, uint32_t node);

}  // namespace irscope::diff
