#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::xla {

/// The trace that the profiler of JAX or TensorFlow writes.
extern const ProfileFormat kTrace;

}  // namespace irscope::formats::xla
