#pragma once

// What ops refer to by name: the globals that hold weights, and the kernels that are dispatched.

#include "ir/builder.h"

namespace irscope::formats::mlir {

bool is_global(std::string_view type);

/// Makes a weight of each global tensor that has a first value, at every op that loads it. Tells each
/// dispatch which op its kernel is.
void resolve_symbols(ir::Builder& builder);

/// The body of the kernel that the op dispatches; null if there is none.
const ir::Region* dispatched_region(const ir::Module& module, const ir::Op& op);

}  // namespace irscope::formats::mlir
