#pragma once

#include "diff/checker/context.h"

namespace irscope::diff {

/// If one source is a small constant and the other is computed, and the evaluator can compute it, gives the
/// comparer a detail for a constant that is not that result. `user` may be null.
void check_folding(Context& context, Both<const Source*> sources, const ir::Op* user);

}  // namespace irscope::diff
