#pragma once

// What a viewer changes in a finished outline: which frames are open, and what the colours mean.

#include "scene/outline.h"

namespace irscope::scene {

/// Gives each frame a key that hashes its title and those of the frames around it. A frame thus keeps its key
/// from one stage to the next, and in a URL that is opened later.
void name_frames(Outline& outline);

/// Opens and closes frames by their keys. Keys that no frame has are ignored.
void set_frames(Outline& outline, std::span<const uint32_t> open, std::span<const uint32_t> closed);

/// Shows the instances of like layers that have these keys. Of two in one run, the later key wins.
void show_instances(Outline& outline, std::span<const uint32_t> keys);

/// Returns the op's own part or, if the op is folded into a row, the part with that row. Returns kNone if
/// there is neither.
uint32_t part_showing(const Outline& outline, const ir::Module& module, ir::OpId op);

/// The keys of the frames that had to be opened, and of the instances that had to be shown.
struct Revealed {
  std::vector<uint32_t> opened;
  std::vector<uint32_t> shown;
};

/// Opens the frames around a part and shows its instances, and adds their keys to `revealed`.
void reveal(Outline& outline, uint32_t part, Revealed& revealed);

/// Returns the part's twin in the instances that are shown, which may be the part itself.
uint32_t shown_twin(const Outline& outline, uint32_t part);

/// The shape of a part, or of the closed frame that hides it.
uint32_t shape_showing(const Outline& outline, const Picture& picture, uint32_t part);

/// Gives the wires of `module`'s values these types, which are indexed by value, where they say more than the
/// file does.
void show_types(Outline& outline, const ir::Module& module, std::span<const ir::Type* const> types);

/// Propagates marks and tints out to the enclosing frames, so that a closed frame hides no change. A frame
/// takes the highest level within it, or the category if there is only one.
void sum_up_closed_frames(Outline& outline);

}  // namespace irscope::scene
