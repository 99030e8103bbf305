#pragma once

// Joins a trace that names only the types of ops to a graph, by the order in which they ran. A stretch of the
// trace is taken for a run of the graph only if every op fits in type and shape, so a doubt joins nothing.

#include "ir/module.h"
#include "ir/profile.h"

namespace irscope::measure {

struct PlacedCall {
  uint32_t call = 0;  ///< An index into `Profile::calls`.
  ir::OpId op;
};

/// Finds the runs of the graph among the calls whose timings are below `first_placed`. `is_backward` says
/// that the graph is a backward pass.
std::vector<PlacedCall> place_calls(const ir::Profile& profile, size_t first_placed, const ir::Module& module,
                                    bool is_backward);

/// Moves the time of the placed calls, and of the calls within them, to a new timing for each op. Returns
/// those ops, in the order of the new timings. An old timing may be left with no time.
std::vector<ir::OpId> split_timings(ir::Profile& profile, std::span<const PlacedCall> placed,
                                    const ir::Module& module);

}  // namespace irscope::measure
