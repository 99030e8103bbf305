#pragma once

// The report of `irscope precision`: what each layer loses in low precision.

#include "ir/module.h"
#include "table/table.h"

namespace irscope::measure {

/// Returns a row for each layer, in the report's order, with a plot of the search for layers to keep in
/// float. If there is a graph, the rows point at its ops. Throws Error if the file is no such report.
table::Table loss_table(const Source& report, const ir::Module* module);

}  // namespace irscope::measure
