#pragma once

// What the later graph has that the earlier one lacks, spelled out. A faulty rewrite must not look like a
// sound one.

#include "diff/checker/wiring.h"

namespace irscope::diff {

/// Fills in what each change is made of, and adds the details that tell a rewrite from what it replaced.
void write_recipes(Context& context, Wiring& wiring);

/// The change whose recipe has an op of the later graph. A wrapper goes with the last op in it. It is kNone
/// for tuple syntax, and for a wrapper of nothing.
uint32_t change_that_tells_of(const Context& context, ir::OpId op);

}  // namespace irscope::diff
