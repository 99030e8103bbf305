#pragma once

// Answers "why did this not fuse?". For each fusion that a pass made several times, it looks for blocks of
// the same shape that the pass left alone, and says how they differ from those that it fused.

#include "diff/diff.h"

namespace irscope::diff {

std::vector<Exception> exceptions_of(const Diff& diff, const Graph& before, const Graph& after);

}  // namespace irscope::diff
