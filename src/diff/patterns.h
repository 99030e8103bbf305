#pragma once

#include "diff/diff.h"

namespace irscope::diff {

/// Groups the changes into the lines of a summary, and fills in `patterns` and `also`.
void summarise(Diff& diff, const Graph& before, const Graph& after);

}  // namespace irscope::diff
