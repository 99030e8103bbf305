#pragma once

#include "formats/tensor_format.h"

namespace irscope::formats::arrays {

/// NumPy's zip of .npy files, each named as its key.
extern const TensorFormat kNpz;

}  // namespace irscope::formats::arrays
