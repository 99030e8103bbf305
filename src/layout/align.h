#pragma once

#include "layout/layers.h"

namespace irscope::layout {

/// By cell: the arc above it that is to be drawn straight, or kNone. No two chosen arcs cross or share a
/// cell, so any of them can be honoured together. Lanes come first, then the longest path through the graph.
/// With `bends_side_chains`, the short chains that feed the main one get none.
std::vector<uint32_t> choose_straight_arcs(const Layers& layers, bool bends_side_chains);

}  // namespace irscope::layout
