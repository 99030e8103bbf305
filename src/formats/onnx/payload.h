#pragma once

#include "ir/attr.h"

namespace irscope::formats::onnx {

/// A Tensor::load that reads the TensorProto at `tensor.offset` again, this time with its contents.
ir::Payload load_tensor(const ir::Tensor& tensor, const Source& source);

}  // namespace irscope::formats::onnx
