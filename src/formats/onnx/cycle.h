#pragma once

#include "ir/builder.h"

namespace irscope::formats::onnx {

/// An op that needs its own result, through operands or through what its regions use; none if there is no
/// such op. Takes linear time.
ir::OpId find_cycle(ir::Builder& builder);

}  // namespace irscope::formats::onnx
