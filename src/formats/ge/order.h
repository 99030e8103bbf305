#pragma once

#include "ir/builder.h"

namespace irscope::formats::ge {

/// Sets Op::order in `tops` and all blocks inside them. GE numbers a graph's ops whenever it sorts them, and
/// runs them in that order; between two sorts the ids are stale. So a graph gets an order only if its ids
/// differ, and every edge leads to a higher one.
///
/// The order is the id itself, unless graphs share ids: then ops are counted from 0, with each subgraph
/// straight after its owner.
void set_order(ir::Builder& b, std::span<const ir::BlockId> tops);

}  // namespace irscope::formats::ge
