#pragma once

#include "ir/dialect.h"

namespace irscope::formats::mlir {

/// One for all of MLIR's dialects, since a module mixes them.
const ir::Dialect& dialect();

}  // namespace irscope::formats::mlir
