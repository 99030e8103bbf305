#pragma once

// The matchers look through fusions and calls, and pair the ops inside. This pairs the wrappers themselves,
// so that one can be followed from stage to stage.

#include "diff/diff.h"

namespace irscope::diff {

/// Pairs the wrappers that share more ops with each other than with any other, and lists `same_syntax` too.
/// Each pair is old and new.
std::vector<std::pair<ir::OpId, ir::OpId>> paired_wrappers(const Diff& diff, const ir::Module& before,
                                                           const ir::Module& after);

/// Returns the ops that a wrapper holds, without syntax. It is empty for any other op.
std::vector<ir::OpId> wrapped_ops(const ir::Module& module, ir::OpId op);

}  // namespace irscope::diff
