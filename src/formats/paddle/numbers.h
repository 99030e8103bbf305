#pragma once

#include "ir/builder.h"

namespace irscope::formats::paddle {

/// The shortest decimal that is this float32: 1e-05 for 9.999999747378752e-06. It then equals what the text
/// prints, and what later versions store as a float64.
double shortest_single(double value);

/// The tensor of `type` that a constant op makes from an attribute, a list or one number that fills it.
/// Null if `written` is no value.
const ir::Tensor* constant_contents(ir::Builder& builder, const ir::Attr& written, const ir::Type* type);

}  // namespace irscope::formats::paddle
