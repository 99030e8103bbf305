#pragma once

// What a viewer changes in a finished outline: which frames are open, and what the colours mean.

#include "scene/outline.h"

namespace irscope::scene {

/// Gives each frame a key made from its title and those of the frames around it. A frame thus keeps its key
/// from one stage to the next, and in an address that is opened later.
void name_frames(Outline& outline);

/// Keys that no frame has are ignored.
void set_frames(Outline& outline, std::span<const uint32_t> open, std::span<const uint32_t> closed);

/// The part that shows the op: its own, or if it is folded into a row, the one with that row. kNone if there
/// is none.
uint32_t part_showing(const Outline& outline, const ir::Module& module, ir::OpId op);

/// Opens the frames around a part, and returns the keys of those that were closed.
std::vector<uint32_t> reveal(Outline& outline, uint32_t part);

/// The shape of a part, or of the closed frame that hides it.
uint32_t shape_showing(const Outline& outline, const Picture& picture, uint32_t part);

/// Gives the wires of `module`'s values these types, which go by value, where they say more than the file
/// does.
void show_types(Outline& outline, const ir::Module& module, std::span<const ir::Type* const> types);

/// So that nothing hides in a closed frame, each takes on a mark from within, and the highest level or the
/// one category.
void sum_up_closed_frames(Outline& outline);

}  // namespace irscope::scene
