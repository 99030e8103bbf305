#pragma once

// The arguments that are no nodes.

#include "formats/torch/syntax.h"
#include "ir/builder.h"

namespace irscope::formats::torch {

/// Whether a name that no node has is one of Python or of a package, and so no fault: `None`,
/// `torch.float32`, `s0`.
bool is_global_name(std::string_view name);

/// The term as an attribute, without looking into its items. What is no number or string stays as it is
/// written.
ir::Attr literal_attr(ir::Builder& builder, const Term& term);

/// A constant that is no op's result.
ir::ValueId literal_value(ir::Builder& builder, const Term& term);

}  // namespace irscope::formats::torch
