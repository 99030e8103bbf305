#pragma once

// What can be told of a TIR function from its TVMScript: the kind of work that it does, and how much.

#include "ops/node.h"

namespace irscope::formats::tvm {

/// Returns `Call` if the work is hidden from view, as in a call of a library or a matrix instruction.
ir::OpKind kind_of_tir(std::string_view code);

/// Counts the work of an op that runs the function in its attribute "tir", from the function's loops.
void tir_rule(ops::Node& node);

extern const ir::CodeSyntax kTirSyntax;

}  // namespace irscope::formats::tvm
