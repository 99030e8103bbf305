#pragma once

#include "ir/builder.h"

namespace irscope::formats::xla {

/// The contents of `constant(text)`, which is an array of `type`. Null if XLA has left them out, as `{...}`.
const ir::Tensor* read_literal(ir::Builder& builder, const ir::Type* type, std::string_view text);

}  // namespace irscope::formats::xla
