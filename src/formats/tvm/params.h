#pragma once

// Finds the contents of an executor graph's weights among the files beside it.

#include <span>
#include <string>

#include "ir/builder.h"

namespace irscope::formats::tvm {

/// Whether `name` is one that TVM gives to a constant that it has bound: `p0`, `p17`.
bool is_bound_name(std::string_view name);

/// Looks for the one parameter file that belongs to the graph, and gives their contents to those of
/// `arguments` that it holds. Returns its name; empty if there is none.
std::string attach_params(ir::Builder& builder, std::span<const ir::ValueId> arguments);

/// Gives the weights among `nodes` their contents from the debug executor's `output_tensors.params`, if that
/// has a tensor of the right type for every node. Returns its name; empty if it does not.
std::string attach_debug_tensors(ir::Builder& builder, std::span<const ir::OpId> nodes);

}  // namespace irscope::formats::tvm
