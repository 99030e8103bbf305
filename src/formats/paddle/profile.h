#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::paddle {

/// What `paddle.profiler` exports as JSON.
extern const ProfileFormat kTrace;

}  // namespace irscope::formats::paddle
