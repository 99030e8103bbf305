#pragma once

#include "layout/level.h"

namespace irscope::layout {

/// Breaks cycles and gives each item a layer, keeping the trunks short. Linear time.
Ranking rank_items(const Level& level);

/// The links to leave out so that no layer is passed by more long trunks than a reader can tell apart.
std::vector<uint32_t> overlong_links(const Level& level, const Ranking& ranking);

}  // namespace irscope::layout
