#pragma once

#include "formats/mlir/syntax.h"

namespace irscope::formats::mlir {

/// The op's attributes by name, in the one spelling that irscope keeps where forms and releases have several.
std::vector<ir::Attr> respelled(const Statement& op, ir::Builder& builder);

}  // namespace irscope::formats::mlir
