#pragma once

#include "formats/tensor_format.h"

namespace irscope::formats::arrays {

/// A JSON table of tensors, and then their bytes.
extern const TensorFormat kSafetensors;

}  // namespace irscope::formats::arrays
