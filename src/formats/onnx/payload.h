#pragma once

#include "ir/attr.h"

namespace irscope::formats::onnx {

/// Each is a Tensor::load that reads the message at `tensor.offset` again, this time with its contents.
ir::Payload load_tensor(const ir::Tensor& tensor, const Source& source);
ir::Payload load_sparse_tensor(const ir::Tensor& tensor, const Source& source);

}  // namespace irscope::formats::onnx
