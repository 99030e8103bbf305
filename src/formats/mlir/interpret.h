#pragma once

#include "ir/builder.h"

namespace irscope::formats::mlir {

/// Adds what follows from the ops once all names are resolved: names and scopes, constants, the kinds that
/// depend on a body, and the flows across borders.
void interpret(ir::Builder& builder);

/// Of one op, whose blocks have their yields. Gives the arguments that a custom form leaves untyped their
/// types. In borders.cc.
void link_borders(ir::Builder& builder, ir::OpId op);

}  // namespace irscope::formats::mlir
