#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::xla {

/// The `.xplane.pb` that the profiler of JAX or TensorFlow writes.
extern const ProfileFormat kXPlane;

}  // namespace irscope::formats::xla
