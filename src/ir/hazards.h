#pragma once

// The order that ops must keep because they use the same memory, although no value goes from one to the
// other.

#include <vector>

#include "ir/module.h"

namespace irscope::ir {

/// Two ops that use one buffer, of which at least one writes it; or an op that uses memory, and a fence.
struct Hazard {
  OpId first;  ///< As the file has them.
  OpId second;

  auto operator<=>(const Hazard&) const = default;
};

/// Each write with the one before it, and with the reads just before and after it. The rest of the order
/// follows from those. Views of a buffer count as that buffer, and two arguments as different buffers unless
/// some call gives them the same one. Sorted, and empty for a module in which nothing is overwritten.
std::vector<Hazard> hazards_of(const Module& module);

/// By op: the ops that last wrote a buffer which it reads, where neither a value nor a control edge leads
/// from the one to the other.
Buckets<OpId> writers_by_op(const Module& module);

/// The main graph, or the body of the function or the call that holds the op. Within one, ops run in the
/// file's order.
RegionId body_around(const Module& module, OpId op);

}  // namespace irscope::ir
