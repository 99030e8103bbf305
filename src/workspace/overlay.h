#pragma once

#include "scene/outline.h"
#include "table/table.h"

namespace irscope::workspace {

/// Tints the parts of `module`'s ops by one column of a table about it, and gives the outline a legend.
/// Numbers become levels, on a logarithmic scale if they span over two orders of magnitude, and text becomes
/// categories. The scale also covers the same column of `beside`, so that two pictures can share a legend.
/// A closed frame and like layers are coloured by their sums. `writes_figures` also puts the figures in the
/// boxes.
void colour_by(scene::Outline& outline, const ir::Module& module, const table::Table& table, size_t column,
               const table::Table* beside, bool writes_figures);

}  // namespace irscope::workspace
