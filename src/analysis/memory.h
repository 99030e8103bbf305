#pragma once

// How much memory a plan uses, and for what.

#include "analysis/extent.h"
#include "ir/memory_plan.h"
#include "ops/inference.h"
#include "table/table.h"

namespace irscope::analysis {

struct MemoryUse {
  explicit MemoryUse(ir::MemoryPlan made);

  ir::MemoryPlan plan;
  /// By step: the bytes that some live chunk covers, so that two which share an address count once.
  std::vector<int64_t> live;
  int64_t peak_bytes = 0;
  size_t peak_step = 0;       ///< The first with that many.
  int64_t planned_bytes = 0;  ///< The highest address, gaps included.

  /// What is known without the size of an input says next to nothing of the peak.
  Extent extent() const {
    return plan.lacks_input ? Extent::Unknown : extent_of(peak_bytes, plan.unknown_sizes > 0);
  }
};

/// The graph that a plan's ops are in. Both are null for a plan that came alone.
struct PlannedGraph {
  const ir::Module* module = nullptr;
  const ops::Inference* inference = nullptr;
};

/// A row for each step.
table::Table step_table(const MemoryUse& use, PlannedGraph graph);
/// A row for each chunk, with a plot of address against time.
table::Table chunk_table(const MemoryUse& use, PlannedGraph graph);
/// The chunks that are alive at the peak, the largest first, without those that lie inside another.
table::Table peak_table(const MemoryUse& use, PlannedGraph graph);

}  // namespace irscope::analysis
