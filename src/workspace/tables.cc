#include "workspace/tables.h"

#include <algorithm>

#include "analysis/stats.h"
#include "analysis/streams.h"
#include "analysis/tables.h"
#include "table/totals.h"
#include "workspace/costs.h"

namespace irscope::workspace {
namespace {

using Needs = TableKind::Needs;

template <table::Table (*Make)(const ir::Module&, const ops::Inference&)>
table::Table of_costs(Workspace& workspace, size_t stage) {
  const std::shared_ptr<const Inferred> costs = workspace.costs(stage);
  return Make(costs->module(), costs->inference);
}

template <table::Table (*Make)(const analysis::MemoryUse&, analysis::PlannedGraph)>
table::Table of_memory(Workspace& workspace, size_t stage) {
  const std::shared_ptr<const Inferred> shapes = workspace.shapes(stage);
  return Make(memory_of(*shapes), {&shapes->module(), &shapes->inference});
}

template <table::Table (*Make)(const ir::Module&, const analysis::Streams&)>
table::Table of_streams(Workspace& workspace, size_t stage) {
  const std::shared_ptr<const OpenStage> open = workspace.stage(stage);
  return Make(open->module, analysis::streams_of(open->module));
}

template <StatsTable Which>
table::Table of_stats(Workspace& workspace, size_t stage) {
  const std::shared_ptr<const Inferred> costs = workspace.costs(stage);
  return stats_table(*costs, analysis::totals_of(costs->module(), costs->inference), {.table = Which});
}

constexpr auto kTableKinds = std::to_array<TableKind>({
    {"ops", "Ops", of_costs<analysis::op_table>},
    {"types", "Op types",
     [](Workspace& it, size_t stage) { return analysis::type_table(it.stage(stage)->module); }},
    {"weights", "Parameters", of_stats<StatsTable::Parameters>, false},
    {"compute", "Compute", of_stats<StatsTable::Compute>},
    {"uncounted", "Not counted", of_costs<analysis::uncounted_table>, false},
    {"activations", "Activations", of_stats<StatsTable::Activations>},
    {"memory", "Memory", of_memory<analysis::chunk_table>, false},
    {"peak", "At the peak", of_memory<analysis::peak_table>},
    {"steps", "Live bytes", of_memory<analysis::step_table>},
    {"streams", "Streams", of_streams<analysis::stream_table>, true, Needs::Streams},
    {"events", "Events", of_streams<analysis::event_table>, false, Needs::Streams},
    {"crossings", "Across streams", of_streams<analysis::crossing_table>, false, Needs::Streams},
});

}  // namespace

std::vector<const TableKind*> tables_for(Workspace& workspace) {
  std::vector<const TableKind*> kinds;
  for (const TableKind& kind : kTableKinds) {
    if (kind.needs != Needs::Streams || workspace.has_streams()) kinds.push_back(&kind);
  }
  return kinds;
}

}  // namespace irscope::workspace
