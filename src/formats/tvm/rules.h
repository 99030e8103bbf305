#pragma once

// The shape and cost rules of Relay's and Relax's operators.

#include "ops/node.h"

namespace irscope::formats::tvm {

/// Each is null if there is none. Relax's types come without their prefix.
ops::Rule relay_rule_of(std::string_view type, ir::OpKind kind);
ops::Rule relax_rule_of(std::string_view type, ir::OpKind kind);

/// Those for convolutions, poolings and products, which both share.
ops::Rule layer_rule_of(std::string_view type);

/// The attribute "out_dtype", if it names one.
std::string_view out_dtype(const ops::Node& node, std::string_view otherwise);

}  // namespace irscope::formats::tvm
