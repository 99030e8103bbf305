#pragma once

// The shape and cost rules of ONNX's and ONNX Runtime's operators.

#include "ops/node.h"

namespace irscope::formats::onnx {

/// Null if there is none.
ops::Rule rule_of(std::string_view type, ir::OpKind kind);

/// Those for convolutions, poolings, products, attention and recurrent layers.
ops::Rule layer_rule_of(std::string_view type);

/// Those that count a loop's turns.
ops::Rule loop_rule_of(std::string_view type);

}  // namespace irscope::formats::onnx
