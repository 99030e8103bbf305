#pragma once

// The questions about cost, memory and streams that need more than one graph, or more than one analysis.

#include "analysis/memory.h"
#include "analysis/stats.h"
#include "workspace/workspace.h"

namespace irscope::workspace {

enum class StatsTable : uint8_t { Compute, Parameters, Activations };

struct StatsQuery {
  enum class By : uint8_t { Op, Type, Scope };

  StatsTable table = StatsTable::Compute;
  By by = By::Op;
  size_t depth = 0;           ///< Of scopes; 0 is the least that tells the rows apart.
  std::optional<size_t> top;  ///< Sort, and keep this many; 0 keeps all.
};

/// With shares of the whole, whichever rows are kept.
table::Table stats_table(const Inferred& costs, const analysis::Totals& totals, const StatsQuery& query);

/// By the plan beside the graph, or the one in it, or else by an estimate.
analysis::MemoryUse memory_of(const Inferred& shapes);

/// Nothing unless the path is a plan of memory that comes without a graph.
std::optional<analysis::MemoryUse> memory_of_lone_plan(const std::string& path);

/// The last stage up to `stage` at which streams are logical.
std::optional<size_t> logical_stage(Workspace& workspace, size_t stage);

/// By op of `stage`: the stream that it has in `base`, or without one, the logical stream that the op
/// records.
std::vector<std::optional<int64_t>> logical_streams(Workspace& workspace, size_t stage,
                                                    std::optional<size_t> base);

}  // namespace irscope::workspace
