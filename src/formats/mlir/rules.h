#pragma once

#include "ir/dialect.h"

namespace irscope::formats::mlir {

/// MLIR declares every result's type, so most rules only count the work.
ops::Rule rule_of(std::string_view type, ir::OpKind kind);

}  // namespace irscope::formats::mlir
