#pragma once

// Plain listings of one graph.

#include "ops/inference.h"
#include "table/table.h"

namespace irscope::analysis {

table::Table op_table(const ir::Module& module, const ops::Inference& inference);
table::Table type_table(const ir::Module& module);

}  // namespace irscope::analysis
