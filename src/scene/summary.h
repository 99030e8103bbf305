#pragma once

// Says what a frame does, by its main ops.

#include "scene/outline.h"

namespace irscope::scene {

struct Summary {
  std::string text;               ///< Such as "dot + bias + gelu". It is empty if the frame holds no op.
  Family family = Family::Group;  ///< That of the main op.
};

/// `children` and `wires_into` are the outline's.
Summary summary_of(const Outline& outline, const Buckets<>& children, const Buckets<>& wires_into,
                   uint32_t frame);

/// Whether the frame is an op whose body runs as one kernel.
bool is_fusion(const Part& frame);

/// Whether the frame holds only what its op does to single elements, as the body of a reduction does.
bool is_per_element(const Part& frame);

}  // namespace irscope::scene
