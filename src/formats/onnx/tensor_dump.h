#pragma once

#include "formats/tensor_format.h"

namespace irscope::formats::onnx {

/// A file that is one binary TensorProto.
extern const TensorFormat kTensorDump;

}  // namespace irscope::formats::onnx
