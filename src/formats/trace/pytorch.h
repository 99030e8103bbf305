#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::trace {

/// What `torch.profiler` exports.
extern const ProfileFormat kPyTorchTrace;

}  // namespace irscope::formats::trace
