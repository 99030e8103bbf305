#pragma once

#include "diff/draft.h"

namespace irscope::diff {

/// Ancestry does not tell apart the values of a chain without weights. This moves a cut at a rewrite's
/// operand back along such a chain, to where the explanation is shortest, and gives the rewrite the ops that
/// it passes.
Cut slide(const Cuts& cuts, Drafts& drafts, Draft& draft, const Cut& operand);

}  // namespace irscope::diff
