#include "analysis/tables.h"

#include <array>
#include <unordered_map>

#include "ir/dataflow.h"
#include "ir/summary.h"

namespace irscope::analysis {
namespace {

using table::Cell;

Cell figure(std::optional<int64_t> number) { return number ? Cell(*number) : Cell(); }

std::optional<int64_t> byte_count(const ir::Type* type) {
  const std::optional<int64_t> count = ir::element_count(type);
  const auto width = static_cast<int64_t>(count ? ir::dtype_bytes(type->dtype) : 0);
  return width > 0 && *count <= INT64_MAX / width ? std::optional(*count * width) : std::nullopt;
}

std::string dtype_of(const ir::Type* type) { return type != nullptr ? type->dtype.string() : ""; }

table::Table op_table(const ir::Module& module) {
  table::Table table = {
      {"id", "type", "name", "dtype", "shape", "layout", "result bytes", "stream", "place"}};
  for (const ir::Op& op : module.ops()) {
    if (op.is_syntax) continue;
    const ir::Value first = op.results.empty() ? ir::Value() : module[op.results[0]];
    std::optional<int64_t> bytes = op.results.empty() ? std::nullopt : std::optional<int64_t>(0);
    for (ir::ValueId result : op.results) {
      const std::optional<int64_t> more = byte_count(module[result].type);
      bytes = bytes && more && *more <= INT64_MAX - *bytes ? std::optional(*bytes + *more) : std::nullopt;
    }
    table.rows.push_back({int64_t{module.id(op).index}, op.type.string(), op.name.string(),
                          dtype_of(first.type), ir::shape_text(first.type),
                          first.type != nullptr ? first.type->layout.string() : "", figure(bytes),
                          op.stream ? std::to_string(*op.stream) : "", first.place.string()});
    table.ops.push_back({module.id(op).index});
  }
  return table;
}

table::Table type_table(const ir::Module& module) {
  std::unordered_map<Str, std::vector<uint32_t>> ops;
  for (const ir::Op& op : module.ops()) ops[op.type].push_back(module.id(op).index);
  table::Table table = {{"type", "ops"}};
  for (const auto& [type, count] : ir::summarize(module).op_counts) {
    table.rows.push_back({type.string(), static_cast<int64_t>(count)});
    table.ops.push_back(std::move(ops[type]));
  }
  return table;
}

/// A row points at the ops that use the weight, since that is where a picture shows it.
table::Table weight_table(const ir::Module& module) {
  table::Table table = {{"weight", "dtype", "shape", "elements", "bytes"}};
  std::vector<uint32_t> row_of(module.values().size(), kNone);
  const Buckets<ir::Supply> supplies = ir::supplies_by_op(module);
  for (uint32_t op = 0; op < supplies.keys(); ++op) {
    for (const ir::Supply& supply : supplies[op]) {
      if (!supply.value || module[supply.value].role != ir::ValueRole::Weight) continue;
      const ir::Value& weight = module[supply.value];
      uint32_t& row = row_of[supply.value.index];
      if (row == kNone) {
        row = table.rows.size();
        table.rows.push_back({weight.name.string(), dtype_of(weight.type), ir::shape_text(weight.type),
                              figure(ir::element_count(weight.type)), figure(byte_count(weight.type))});
        table.ops.emplace_back();
      }
      table.ops[row].push_back(op);
    }
  }
  return table;
}

}  // namespace

std::span<const Analysis> all_analyses() {
  static constexpr auto kAnalyses = std::to_array<Analysis>({{"ops", "Ops", op_table},
                                                             {"types", "Op types", type_table},
                                                             {"weights", "Weights in use", weight_table}});
  return kAnalyses;
}

}  // namespace irscope::analysis
