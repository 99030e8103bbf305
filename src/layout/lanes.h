#pragma once

#include "layout/layout.h"

namespace irscope::layout {

/// Lays out a graph whose frames are lanes: they stand side by side, hold only boxes, and keep those in a
/// single file in the order given. Every box is in a lane. Edges run in channels between the rows and beside
/// the boxes. The direction is always down.
Drawing draw_lanes(const Graph& graph);

}  // namespace irscope::layout
