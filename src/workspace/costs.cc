#include "workspace/costs.h"

#include <filesystem>

#include "analysis/liveness.h"
#include "analysis/scopes.h"
#include "analysis/sources.h"
#include "codec/unpack.h"
#include "formats/input.h"
#include "formats/memory_plans.h"
#include "table/totals.h"

namespace irscope::workspace {
namespace {

struct StatsShape {
  table::Table (*make)(const ir::Module&, const ops::Inference&);
  const char* counted_as;
  std::vector<std::string> sums;  // The columns to sum. Rows are ranked by the first, unless it is all 0.
  table::Unit unit;
};

std::vector<std::string> group_keys(const ir::Module& module, const table::Table& table,
                                    const StatsQuery& query) {
  const bool is_by_scope = query.by == StatsQuery::By::Scope;
  std::vector<std::string> keys;
  keys.reserve(table.ops.size());
  std::optional<analysis::SourceLines> lines;
  if (query.by == StatsQuery::By::Source) lines.emplace(module);
  for (const std::vector<uint32_t>& ops : table.ops) {
    if (ops.empty()) {
      keys.emplace_back("(unused)");
    } else if (lines) {
      const std::string& line = lines->of(ir::OpId(ops[0]));
      keys.push_back(line.empty() ? "(no source line)" : lines->brief(line));
    } else {
      keys.push_back(is_by_scope ? analysis::scope_of(module, ir::OpId(ops[0]))
                                 : module.ops()[ops[0]].type.string());
    }
  }
  return is_by_scope ? analysis::cut_scopes(keys, query.depth) : keys;
}

}  // namespace

table::Table stats_table(const Inferred& costs, const analysis::Totals& totals, const StatsQuery& query) {
  const std::array<StatsShape, 3> shapes = {
      {{analysis::compute_table, "ops", {"macs", "other"}, table::Unit::Count},
       {analysis::parameter_table, "tensors", {"bytes", "elements"}, table::Unit::Bytes},
       {analysis::activation_table, "tensors", {"bytes", "elements"}, table::Unit::Bytes}}};
  const StatsShape& shape = shapes[static_cast<size_t>(query.table)];
  const bool is_by_op = query.by == StatsQuery::By::Op;
  const bool has_weights = is_by_op && query.table == StatsTable::Parameters;
  table::Table table = shape.make(costs.module(), costs.inference);
  table.notes = totals.notes;
  const std::string& measure = shape.sums[table::sum_of(table, shape.sums[0]) > 0 ? 0 : 1];
  const double total = table::sum_of(table, measure);
  if (!is_by_op)
    table = table::grouped(table, std::array{"op", "type", "scope", "source"}[static_cast<size_t>(query.by)],
                           group_keys(costs.module(), table, query), shape.counted_as, shape.sums);
  if (query.top) table::keep_largest(table, measure, *query.top);
  if (has_weights) analysis::add_spreads(costs.module(), table);
  table::add_shares(table, measure, total);
  if (is_by_op) analysis::add_source_column(table, costs.module());
  std::string coloured_by = is_by_op ? "type" : table.columns[0];
  if (has_weights) coloured_by = "dtype";
  table.plot =
      table::bars_of(table, measure, measure == "bytes" ? shape.unit : table::Unit::Count, coloured_by);
  const char* unsorted = has_weights ? "" : ", in the order that they run";
  table.plot->x.title = std::string(shape.counted_as) + (query.top ? ", the largest first" : unsorted);
  return table;
}

analysis::MemoryUse memory_of(const Inferred& shapes) {
  std::optional<ir::MemoryPlan> plan = formats::memory_plan_beside(shapes.module());
  return analysis::MemoryUse(plan ? std::move(*plan)
                                  : analysis::plan_by_liveness(shapes.module(), shapes.inference));
}

std::optional<analysis::MemoryUse> memory_of_lone_plan(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  const std::shared_ptr<const Source> file = Source::open(path);
  std::optional<ir::MemoryPlan> plan =
      is_archive(*file) ? std::nullopt : formats::read_memory_plan(*formats::prepared(file));
  return plan ? std::optional(analysis::MemoryUse(std::move(*plan))) : std::nullopt;
}

std::optional<size_t> logical_stage(Workspace& workspace, size_t stage) {
  for (size_t index = stage + 1; index-- > 0;) {
    if (workspace.series().stages()[index].label.has_logical_streams) return index;
  }
  return std::nullopt;
}

std::vector<std::optional<int64_t>> logical_streams(Workspace& workspace, size_t stage,
                                                    std::optional<size_t> base) {
  const std::shared_ptr<const OpenStage> open = workspace.stage(stage);
  std::vector<std::optional<int64_t>> streams;
  for (const ir::Op& op : open->module.ops())
    streams.push_back(base ? std::nullopt : open->module.stream_role(open->module.id(op)).logical);
  if (!base) return streams;
  const std::shared_ptr<const Comparison> compared = workspace.compare(*base, stage);
  for (const diff::Change& change : compared->diff.changes) {
    if (change.kind <= diff::Kind::Changed)
      streams[change.after[0].index] = compared->sides[0]->module[change.before[0]].stream;
  }
  return streams;
}

}  // namespace irscope::workspace
