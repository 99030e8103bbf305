#pragma once

#include "diff/diff.h"
#include "scene/outline.h"

namespace irscope::scene {

/// Both graphs in one outline, with constants folded and what differs marked. The modules must be two
/// objects.
Outline merge(const ir::Module& before, const ir::Module& after, const diff::Diff& diff,
              bool frames_rewrites);

/// Marks what differs in the outline of one of the two graphs.
void mark_side(Outline& outline, const diff::Diff& diff, diff::Side side);

/// Closes what is more than `context` wires from any marked part into frames.
void fold_unchanged(Outline& outline, size_t context);

}  // namespace irscope::scene
