#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::xla {

/// Whether a track's spans count. A GPU's kernels appear on streams, and again on summary tracks. A TPU has
/// only a summary track.
bool is_timed_track(std::string_view process, std::string_view thread);

/// The trace that the profiler of JAX or TensorFlow writes.
extern const ProfileFormat kTrace;

}  // namespace irscope::formats::xla
