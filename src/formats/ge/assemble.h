#pragma once

#include "formats/ge/defs.h"

namespace irscope::formats::ge {

/// Builds the module. Each subgraph becomes a region of the op that names it; one that no op can own becomes
/// a function that nothing calls, so every op of the file is there once. Throws ParseError without a graph.
void assemble(ir::Builder& b, const ModelDef& model);

}  // namespace irscope::formats::ge
