#pragma once

// Queries about cost, memory and streams that need more than one graph, or more than one analysis.

#include "analysis/memory.h"
#include "analysis/stats.h"
#include "workspace/workspace.h"

namespace irscope::workspace {

enum class StatsTable : uint8_t { Compute, Parameters, Activations };

struct StatsQuery {
  enum class By : uint8_t { Op, Type, Scope, Source };

  StatsTable table = StatsTable::Compute;
  By by = By::Op;
  size_t depth = 0;           ///< The depth of scopes. 0 picks the least that tells the rows apart.
  std::optional<size_t> top;  ///< If set, the rows are sorted and this many are kept. 0 keeps all.
};

/// Returns the table for `query`. A row's share is of the total of all rows, even if `top` drops some.
table::Table stats_table(const Inferred& costs, const analysis::Totals& totals, const StatsQuery& query);

/// Returns the memory use from the plan beside or inside the graph, or else from a liveness estimate.
analysis::MemoryUse memory_of(const Inferred& shapes);

/// Returns nothing unless the file is a memory plan that comes without a graph.
std::optional<analysis::MemoryUse> memory_of_lone_plan(const std::string& path);

/// Returns the last stage, up to and including `stage`, whose streams are logical.
std::optional<size_t> logical_stage(Workspace& workspace, size_t stage);

/// Returns, for each op of `stage`, its stream in `base`. Without `base`, returns the logical stream that the
/// op itself records.
std::vector<std::optional<int64_t>> logical_streams(Workspace& workspace, size_t stage,
                                                    std::optional<size_t> base);

}  // namespace irscope::workspace
