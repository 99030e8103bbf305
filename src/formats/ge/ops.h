#pragma once

#include "formats/ge/defs.h"

namespace irscope::formats::ge {

/// Adds the ops of `graph` to `block` in order, with their results, and joins them by name. In a subgraph,
/// inputs become Argument ops and outputs Yield ops. `spare_results` is how many results the file may
/// still imply without describing them; it bounds what a bad index can allocate.
void add_ops(ir::Builder& b, const GraphDef& graph, ir::BlockId block, size_t& spare_results);

/// A name from the file, in quotes, fit for a warning.
std::string in_quotes(std::string_view name);

}  // namespace irscope::formats::ge
