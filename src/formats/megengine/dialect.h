#pragma once

#include "ir/dialect.h"

namespace irscope::formats::megengine {

const ir::Dialect& dialect();

/// Whether the op's `mode` picks its operation.
bool is_elemwise(const ir::Op& op);

/// An Elemwise's mode, without the Q of a quantised one; empty for another op, or if the file does not say.
std::string_view plain_mode(const ir::Op& op);

}  // namespace irscope::formats::megengine
