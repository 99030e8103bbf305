#pragma once

// How often a loop turns, where its counter runs from one constant to another.

#include "ir/dataflow.h"
#include "ops/size.h"

namespace irscope::ops {

/// The turns of `for (i = first; i < limit; i += step)`. Nothing unless all are numbers and the step is
/// positive.
std::optional<int64_t> turns_between(Size first, Size limit, Size step);

/// For a loop that goes on while `condition` holds, if that compares a counter with a constant.
std::optional<int64_t> turns_while(const ir::Module& module, const Buckets<ir::Supply>& supplies,
                                   ir::ValueId condition);

}  // namespace irscope::ops
