#pragma once

#include "formats/tensor_format.h"

namespace irscope::formats::megengine {

/// The binary iodump: a file for each variable.
extern const TensorFormat kTensorDump;

}  // namespace irscope::formats::megengine
