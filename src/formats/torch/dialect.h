#pragma once

#include "ir/dialect.h"

namespace irscope::formats::torch {

/// Stands in an attribute where the argument has a node: `size=[%, -1]`. The nodes are the operands whose
/// port has the attribute's name, in order.
inline constexpr std::string_view kOperandMark = "%";

const ir::Dialect& fx_dialect();

}  // namespace irscope::formats::torch
