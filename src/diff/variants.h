#pragma once

#include "diff/diff.h"

namespace irscope::diff {

/// The changes of one pattern read alike, but may be made of other attributes or constants, or be wired
/// otherwise. This gives a pattern for each group of them that is unlike the most: "of those 12, FusedMatMul:
/// alpha is 100 (0.354 in 11 others)". What takes many values, as shapes do, is taken to vary by its nature
/// and is left out.
std::vector<Pattern> variants_of(const Diff& diff, const Pattern& pattern);

}  // namespace irscope::diff
