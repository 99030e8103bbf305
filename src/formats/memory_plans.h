#pragma once

// Plans of memory that are files of their own.

#include "ir/memory_plan.h"

namespace irscope::formats {

/// Nothing if the source is no such file. Throws Error if it is one, and damaged.
std::optional<ir::MemoryPlan> read_memory_plan(const Source& source);

/// The plan that was written beside the graph, with its steps and chunks tied to the graph's ops. Nothing if
/// there is none, or if it is the plan of another graph.
std::optional<ir::MemoryPlan> memory_plan_beside(const ir::Module& module);

}  // namespace irscope::formats
