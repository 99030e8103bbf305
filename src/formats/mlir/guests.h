#pragma once

// The dialects that carry another framework's ops into MLIR: torch, onnx, tf and tfl, and those of kernel
// languages and accelerators.

#include "ir/builder.h"
#include "ops/node.h"

namespace irscope::formats::mlir {

/// Unknown for any other dialect.
ir::OpKind guest_kind(std::string_view type);

/// Null for any other dialect.
ops::Rule guest_rule(std::string_view type, ir::OpKind kind);

/// Gives the operands of one of PyTorch's ops the names of their parameters, and a `torch.operator` the kind
/// of the op that it stands for.
void describe_torch_op(ir::Builder& builder, ir::Op& op);

}  // namespace irscope::formats::mlir
