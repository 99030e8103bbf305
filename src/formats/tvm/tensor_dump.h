#pragma once

#include "formats/tensor_format.h"

namespace irscope::formats::tvm {

/// A parameter file: weights, or the debug executor's output_tensors.params.
extern const TensorFormat kTensorDump;

}  // namespace irscope::formats::tvm
