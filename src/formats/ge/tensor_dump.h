#pragma once

#include "formats/tensor_format.h"

namespace irscope::formats::ge {

/// Ascend's operator dump: the operands and results of one run of one op.
extern const TensorFormat kTensorDump;

}  // namespace irscope::formats::ge
