#pragma once

#include <vector>

#include "diff/mapping.h"

namespace irscope::diff {

/// Corresponding operands of a match in the two graphs. One is null if only the other graph has it.
using OperandPair = std::array<const Edge*, 2>;

/// Pairs the data edges that enter a match from outside it. The operands of a single non-commutative op are
/// paired by position. Otherwise those that are the same on both sides are paired first, and the rest in
/// order.
std::vector<OperandPair> line_up_operands(const Mapping& mapping, uint32_t index);

/// Lists in order the matches that read a free op's result, or whose result a free op reads.
std::vector<uint32_t> matches_beside_free_ops(const Mapping& mapping);

/// Follows free casts and identities towards the inputs, and returns the first node that is not one.
uint32_t skip_free_casts(const Mapping& mapping, Side side, uint32_t node);

}  // namespace irscope::diff
