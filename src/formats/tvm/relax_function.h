#pragma once

#include "formats/tvm/relax_values.h"

namespace irscope::formats::tvm {

/// Reads the global function whose decorator `script` stands before, as the body of `function`, or as the
/// main graph if that is none. Throws ParseError, and leaves in the graph what came before the fault.
void read_relax_function(Script script, Graph& graph, RelaxGlobals& globals, ir::FunctionId function);

}  // namespace irscope::formats::tvm
