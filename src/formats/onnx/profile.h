#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::onnx {

/// The trace that ONNX Runtime writes under `enable_profiling`.
extern const ProfileFormat kProfile;

}  // namespace irscope::formats::onnx
