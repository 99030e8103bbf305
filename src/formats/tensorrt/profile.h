#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::tensorrt {

/// What `trtexec --exportProfile` writes.
extern const ProfileFormat kProfile;

}  // namespace irscope::formats::tensorrt
