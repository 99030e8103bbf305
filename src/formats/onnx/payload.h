#pragma once

#include "ir/attr.h"

namespace irscope::formats::onnx {

/// The bytes of the whole message at `offset`, which is a tensor or a sparse one.
std::string_view tensor_record(const Source& source, size_t offset);

/// Each is a Tensor::load that reads the message at `tensor.offset` again, this time with its contents.
ir::Payload load_tensor(const ir::Tensor& tensor, const Source& source);
ir::Payload load_sparse_tensor(const ir::Tensor& tensor, const Source& source);

/// The contents of a file that is one binary TensorProto. Throws Error or ParseError.
ir::Payload load_tensor_file(const Source& source);

}  // namespace irscope::formats::onnx
