#pragma once

// Finds a place for the free ops that carry none of the model's data.

#include "diff/grouper.h"

namespace irscope::diff {

/// Returns whether the node may join a rewrite: it is a free op, and no duplicate of a matched one. The ops
/// in a body of scalars go with their owner.
bool may_be_rewritten(const Mapping& mapping, Side side, uint32_t node);

/// Groups the static ops that give one operand of a matched op, or that were folded into a constant there.
/// Then gives each rewrite the ops that only it uses, and the bodies of its ops.
void add_leftovers(const Mapping& mapping, Grouper& grouper);

}  // namespace irscope::diff
