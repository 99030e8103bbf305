#include "analysis/stats.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/tensor_stats.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/text.h"
#include "ir/dataflow.h"
#include "ir/order.h"

namespace irscope::analysis {
namespace {

using table::cell_of;

bool is_parameter(const ir::Module& module, const ir::Value& value) {
  return value.role == ir::ValueRole::Weight ||
         (value.role == ir::ValueRole::Constant && value.op && module.facts().stores_constants);
}

/// Returns a hash that is equal for two values that are one stored tensor: they share their bytes in the
/// file, or ops or functions take them by the same name.
uint64_t identity_of(const ir::Module& module, ir::ValueId id) {
  const ir::Value& value = module[id];
  if (value.data != nullptr && value.data->storage != 0) return mix(4, value.data->storage);
  if (value.data != nullptr && !value.data->bytes.empty())
    return mix(1, reinterpret_cast<uintptr_t>(value.data->bytes.data()));
  if ((!value.op && !value.block) || value.name.empty()) return mix(2, id.index);
  return mix(mix(3, value.name.hash()), value.type != nullptr ? value.type->hash : 0);
}

/// Returns false, and adds nothing, if the number is unknown or the sum would overflow.
bool add_if_known(int64_t& sum, std::optional<int64_t> more) {
  if (!more || *more > INT64_MAX - sum) return false;
  sum += *more;
  return true;
}

std::optional<int64_t> elements_in(const ir::Type* type) {
  if (type == nullptr || type->kind != ir::Type::Kind::Tuple) return ir::element_count(type);
  int64_t sum = 0;
  const bool is_known = std::ranges::all_of(
      type->elements, [&](const ir::Type* element) { return add_if_known(sum, elements_in(element)); });
  return is_known ? std::optional(sum) : std::nullopt;
}

/// Calls `visit(op, value, runs)` for each tensor that an op computes, in the order that they run.
template <class Visit>
void for_each_activation(const ir::Module& module, const ops::Inference& inference, Visit visit) {
  using enum ir::OpKind;
  for (const ir::Step& step : ir::execution_order(module)) {
    const ir::Op& op = module[step.op];
    const uint32_t runs = inference.costs[step.op.index].runs;
    for (ir::ValueId value : op.results) {
      if (runs == 0 && ops::is_stacked(module, inference, value)) visit(step.op, value, 1);
    }
    if (runs == 0 || (op.kind > Unknown && op.kind <= Constant) || op.kind >= Argument) continue;
    for (ir::ValueId value : op.results) {
      const ir::Type* type = inference.type(value);
      const bool is_unused_extra =
          module[value].index > 0 && module.uses(value).empty() && !ir::element_count(type);
      if (!is_unused_extra && (type == nullptr || type->kind != ir::Type::Kind::Opaque))
        visit(step.op, value, runs);
    }
  }
}

std::optional<int64_t> times(std::optional<int64_t> number, uint32_t runs) {
  return number && *number <= INT64_MAX / runs ? std::optional(*number * runs) : std::nullopt;
}

std::string shapes_text(const ops::Inference& inference, const std::vector<ir::ValueId>& values) {
  constexpr size_t kMostShown = 6;
  std::vector<std::string> texts;
  for (ir::ValueId value : values) {
    if (!value || texts.size() > kMostShown) continue;
    std::string text = texts.size() == kMostShown ? "…" : ir::shape_text(ir::logical(inference.type(value)));
    texts.push_back(text.empty() ? "?" : std::move(text));
  }
  return join(texts, ", ");
}

std::string caveats_of(const ops::Cost& cost) {
  std::vector<std::string> caveats;
  if (cost.gap != ops::Gap::None) caveats.push_back(fmt::format("not counted: {}", ops::gap_text(cost.gap)));
  if (cost.runs > 1) caveats.push_back(counted(cost.runs, "run"));
  if (cost.is_in_loop) caveats.emplace_back("one turn of a loop");
  if (cost.is_in_branch) caveats.emplace_back("in a branch");
  if (cost.lacks_window) caveats.emplace_back("strides and pads unknown");
  return join(caveats, "; ");
}

/// Returns whether some arithmetic is counted for fewer runs than it has.
bool add_work(const ops::Inference& inference, Totals& totals) {
  std::array<size_t, 3> counts = {};
  for (const ops::Cost& cost : inference.costs) {
    const bool fits = !cost.macs || add_if_known(totals.macs, cost.macs);
    add_if_known(totals.other, cost.other);
    totals.uncounted += cost.gap != ops::Gap::None || !fits ? 1 : 0;
    counts[0] += cost.is_in_loop && (cost.macs || cost.other) ? 1 : 0;
    counts[1] += cost.is_in_branch && (cost.macs || cost.other) ? 1 : 0;
    counts[2] += cost.lacks_window ? 1 : 0;
  }
  constexpr std::array kNotes = {
      "the body of a loop whose turns are not known counts once ({})", "every arm of a branch counts ({})",
      "receptive fields are unknown, since the dump has no strides or pads for {}"};
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) totals.notes.push_back(fmt::format(fmt::runtime(kNotes[i]), counted(counts[i], "op")));
  }
  return counts[0] > 0;
}

std::set<uint64_t> used_parameters(const ir::Module& module) {
  std::set<uint64_t> used;
  for (size_t i = 0; i < module.values().size(); ++i) {
    const ir::ValueId id(i);
    if (is_parameter(module, module[id]) && !module.uses(id).empty()) used.insert(identity_of(module, id));
  }
  for (ir::ValueId id : module[module.main().blocks[0]].yields) {
    if (id) used.insert(identity_of(module, id));
  }
  return used;
}

}  // namespace

std::vector<ir::ValueId> parameters_of(const ir::Module& module) {
  std::vector<ir::ValueId> parameters;
  std::set<uint64_t> seen;
  for (size_t i = 0; i < module.values().size(); ++i) {
    const ir::ValueId id(i);
    if (is_parameter(module, module[id]) && module.flows_into(id).empty() &&
        seen.insert(identity_of(module, id)).second)
      parameters.push_back(id);
  }
  return parameters;
}

Totals totals_of(const ir::Module& module, const ops::Inference& inference) {
  Totals totals = {.notes = inference.notes};
  size_t unknown = 0;
  const std::set<uint64_t> used = used_parameters(module);
  for (ir::ValueId id : parameters_of(module)) {
    const ir::Type* type = inference.type(id);
    if (!used.contains(identity_of(module, id))) add_if_known(totals.unused_parameters, elements_in(type));
    ++totals.parameter_tensors;
    unknown += add_if_known(totals.parameters, elements_in(type)) ? 0 : 1;
    add_if_known(totals.logical_parameters, elements_in(ir::logical(type)));
    add_if_known(totals.parameter_bytes, ir::byte_count(type));
  }
  if (unknown > 0)
    totals.notes.push_back(
        fmt::format("the parameters lack {} of unknown shape", counted(unknown, "tensor")));
  const bool hides_weights = module.dialect().hides_weights(module);
  if (hides_weights)
    totals.notes.emplace_back(
        "the file leaves weights out, or does not tell them from inputs; --inputs names the true inputs");
  totals.parameters_extent =
      extent_of(totals.parameters, unknown > 0 || hides_weights || module.is_partial());
  const bool lacks_trip_counts = add_work(inference, totals);
  const bool lacks_ops = module.is_partial() || inference.is_cut_short;
  const auto has_macs_in_loop = [](const ops::Cost& cost) { return cost.is_in_loop && cost.macs; };
  totals.macs_extent = extent_of(totals.macs, totals.uncounted > 0 || lacks_ops ||
                                                  std::ranges::any_of(inference.costs, has_macs_in_loop));
  const auto has_no_formula = [](const ops::Cost& cost) {
    return cost.gap == ops::Gap::UnknownShape ? cost.is_in_loop
                                              : cost.gap != ops::Gap::None || (cost.is_in_loop && cost.macs);
  };
  totals.formula_extent = extent_of(1, lacks_ops || std::ranges::any_of(inference.costs, has_no_formula));
  unknown = 0;
  for_each_activation(module, inference, [&](ir::OpId /*op*/, ir::ValueId value, uint32_t runs) {
    add_if_known(totals.activations, times(elements_in(inference.type(value)), runs));
    unknown +=
        add_if_known(totals.activation_bytes, times(ir::byte_count(inference.type(value)), runs)) ? 0 : 1;
  });
  if (unknown > 0)
    totals.notes.push_back(fmt::format("the activations and the other arithmetic lack {} of unknown size",
                                       counted(unknown, "tensor")));
  totals.other_extent = extent_of(totals.other, unknown > 0 || lacks_ops || lacks_trip_counts);
  totals.activations_extent = extent_of(totals.activations, unknown > 0 || lacks_ops || lacks_trip_counts);
  return totals;
}

table::Table totals_table(const ir::Module& module, const ops::Inference& inference,
                          const std::vector<ops::Binding>& shapes) {
  const Totals totals = totals_of(module, inference);
  table::Table table = {{"total", "count", "bytes", "extent", "formula"}};
  const auto add = [&](const char* name, int64_t count, std::optional<int64_t> bytes, Extent extent) {
    table.rows.push_back({name, cell_of(if_known(count, extent)),
                          cell_of(bytes ? if_known(*bytes, extent) : bytes), std::string(name_of(extent)),
                          ""});
  };
  add("parameters", totals.parameters, totals.parameter_bytes, totals.parameters_extent);
  if (totals.unused_parameters > 0)
    add("of them unused", totals.unused_parameters, std::nullopt, Extent::Whole);
  add("multiply-adds", totals.macs, std::nullopt, totals.macs_extent);
  if (const std::string formula = ops::macs_formula(module, inference, {.shapes = shapes}); !formula.empty())
    table.rows.back().back() = (totals.formula_extent == Extent::Whole ? "" : "at least ") + formula;
  add("other arithmetic", totals.other, std::nullopt, totals.other_extent);
  add("activations", totals.activations, totals.activation_bytes, totals.activations_extent);
  table.ops.resize(table.rows.size());
  table.notes = totals.notes;
  return table;
}

table::Table parameter_table(const ir::Module& module, const ops::Inference& inference) {
  table::Table table = {
      {"value", "name", "dtype", "shape", "elements", "logical elements", "bytes", "mean", "std"}};
  std::map<uint64_t, size_t> rows;
  for (ir::ValueId id : parameters_of(module)) {
    const ir::Type* type = inference.type(id);
    const bool is_padded = elements_in(ir::logical(type)) != elements_in(type);
    rows[identity_of(module, id)] = table.rows.size();
    table.rows.push_back({int64_t{id.index},
                          module[id].name.string(),
                          type != nullptr ? type->dtype.string() : "",
                          ir::shape_text(type),
                          cell_of(elements_in(type)),
                          cell_of(is_padded ? elements_in(ir::logical(type)) : std::nullopt),
                          cell_of(ir::byte_count(type)),
                          {},
                          {}});
  }
  table.ops.resize(table.rows.size());
  const Buckets<ir::Supply> supplies = ir::supplies_by_op(module);
  for (uint32_t op = 0; op < supplies.keys(); ++op) {
    for (const ir::Supply& supply : supplies[op]) {
      if (!supply.value || !is_parameter(module, module[supply.value])) continue;
      if (const auto row = rows.find(identity_of(module, supply.value)); row != rows.end())
        table.ops[row->second].push_back(op);
    }
  }
  return table;
}

void add_spreads(const ir::Module& module, table::Table& table) {
  parallel_for(table.rows.size(), [&](size_t i) {
    std::vector<table::Cell>& row = table.rows[i];
    const std::optional<Spread> spread =
        spread_of(module, module.values()[std::get<int64_t>(row[table.column("value")])]);
    if (!spread) return;
    row[table.column("mean")] = table::Figure{spread->mean};
    row[table.column("std")] = table::Figure{spread->deviation};
  });
}

table::Table compute_table(const ir::Module& module, const ops::Inference& inference) {
  table::Table table = {
      {"id", "type", "name", "macs", "other", "inputs", "outputs", "receptive field", "stride", "remark"}};
  for (const ir::Step& step : ir::execution_order(module)) {
    const ir::Op& op = module[step.op];
    const ops::Cost& cost = inference.costs[step.op.index];
    const bool has_window = op.kind == ir::OpKind::Convolution || op.kind == ir::OpKind::Pool;
    if (!cost.macs && !cost.other && cost.gap == ops::Gap::None && !has_window) continue;
    std::vector<ir::ValueId> inputs;
    for (const ir::Operand& operand : op.operands) inputs.push_back(operand.value);
    const bool is_lost = has_window && cost.field.state == ops::ReceptiveField::State::Lost;
    table.rows.push_back(
        {int64_t{step.op.index}, op.type.string(), op.name.string(), cell_of(cost.macs), cell_of(cost.other),
         shapes_text(inference, inputs), shapes_text(inference, {op.results.begin(), op.results.end()}),
         is_lost ? "unknown" : cost.field.size_text(), cost.field.stride_text(), caveats_of(cost)});
    table.ops.push_back({step.op.index});
  }
  return table;
}

table::Table activation_table(const ir::Module& module, const ops::Inference& inference) {
  table::Table table = {{"id", "type", "name", "tensor", "dtype", "shape", "elements", "bytes"}};
  for_each_activation(module, inference, [&](ir::OpId op, ir::ValueId value, uint32_t runs) {
    const ir::Type* type = inference.type(value);
    table.rows.push_back({int64_t{op.index}, module[op].type.string(), module[op].name.string(),
                          module[value].name.string(), type != nullptr ? type->dtype.string() : "",
                          ir::shape_text(type), cell_of(times(elements_in(type), runs)),
                          cell_of(times(ir::byte_count(type), runs))});
    table.ops.push_back({op.index});
  });
  return table;
}

table::Table collective_table(const ir::Module& module, const ops::Inference& inference) {
  table::Table table = {{"id", "type", "name", "shape", "bytes", "runs", "groups", "scope"}};
  for (const ir::Step& step : ir::execution_order(module)) {
    const ir::Op& op = module[step.op];
    std::string groups = module.dialect().collective_groups(op);
    if (groups.empty()) continue;
    // An op that only starts the exchange has its operands among its results, so the op that ends it is
    // measured instead.
    const std::span<const ir::Use> uses =
        op.results.empty() ? std::span<const ir::Use>() : module.uses(op.results[0]);
    const ir::Op& last = op.is_asynchronous && !uses.empty() ? module[uses[0].op] : op;
    int64_t bytes = 0;
    const bool is_known = std::ranges::all_of(last.results, [&](ir::ValueId id) {
      return add_if_known(bytes, ir::byte_count(inference.type(id)));
    });
    table.rows.push_back({int64_t{step.op.index}, op.type.string(), op.name.string(),
                          shapes_text(inference, {last.results.begin(), last.results.end()}),
                          is_known ? table::Cell(bytes) : table::Cell(),
                          int64_t{inference.costs[step.op.index].runs}, std::move(groups),
                          op.scope.string()});
    table.ops.push_back({step.op.index});
  }
  return table;
}

table::Table uncounted_table(const ir::Module& module, const ops::Inference& inference) {
  std::map<std::tuple<bool, std::string_view, std::string_view>, std::vector<uint32_t>> groups;
  for (uint32_t op = 0; op < inference.costs.size(); ++op) {
    const ops::Cost& cost = inference.costs[op];
    const bool is_counted = cost.gap == ops::Gap::None;
    if (!is_counted || cost.loses_shape)
      groups[{is_counted, module.ops()[op].type,
              is_counted ? "irscope has no rule for it" : ops::gap_text(cost.gap)}]
          .push_back(op);
  }
  table::Table table = {{"type", "ops", "missing", "reason"}};
  for (auto& [key, ops] : groups) {
    const auto& [is_counted, type, reason] = key;
    const bool loses_shape =
        std::ranges::any_of(ops, [&](uint32_t op) { return inference.costs[op].loses_shape; });
    const char* missing = loses_shape ? "macs, shapes" : "macs";
    table.rows.push_back(
        {std::string(type), std::ssize(ops), is_counted ? "shapes" : missing, std::string(reason)});
    table.ops.push_back(std::move(ops));
  }
  return table;
}

}  // namespace irscope::analysis
