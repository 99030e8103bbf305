#pragma once

#include <string>

#include "ir/module.h"

namespace irscope::ir {

/// The graph as text, an op to a line, for tests and for debugging a reader. Attributes that are not
/// bookkeeping are shown, and a flow is written on the value that it leads to:
///
///     ^(%x: float32 2×2)
///     %1: float32 2×2 = Relu(%x) name=relu scope=block {alpha=0.1}
///     yield %1
std::string print(const Module& module);

}  // namespace irscope::ir
