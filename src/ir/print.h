#pragma once

#include <string>

#include "ir/module.h"

namespace irscope::ir {

/// The graph as text, an op to a line, for a file that has no text to show. Attributes that are not
/// bookkeeping are shown, and a flow is written on the value that it leads to:
///
///     ^(%x: float32 2×2)
///     %1: float32 2×2 = Relu(%x) name=relu scope=block {alpha=0.1}
///     yield %1
///
/// If `offsets` is given, it gets the start of each op's line, by id.
std::string print(const Module& module, std::vector<size_t>* offsets = nullptr);

}  // namespace irscope::ir
