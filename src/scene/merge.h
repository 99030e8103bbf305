#pragma once

#include "diff/diff.h"
#include "scene/outline.h"

namespace irscope::scene {

/// Puts both graphs in one outline, with constants folded and differences marked. The modules must be
/// distinct objects.
Outline merge(const ir::Module& before, const ir::Module& after, const diff::Diff& diff,
              bool frames_rewrites);

/// Marks what differs in the outline of one of the two graphs.
void mark_side(Outline& outline, const diff::Diff& diff, diff::Side side);

/// In a picture with many changes, finds those that repeat an earlier one, and writes their count on that
/// one. Returns for each part whether it belongs to a repeat.
std::vector<bool> repeated_changes(Outline& outline, const diff::Diff& diff);

/// Puts the repeats, and everything that is more than `context` wires from any other marked part, into closed
/// frames.
void fold_unchanged(Outline& outline, size_t context, const std::vector<bool>& is_repeat);

}  // namespace irscope::scene
