#include "analysis/kernels.h"

#include <fmt/core.h>

#include <set>

#include "ir/order.h"
#include "ir/summary.h"

namespace irscope::analysis {
namespace {

bool does_work(const ir::Module& module, const ir::Op& op, bool with_views) {
  using enum ir::OpKind;
  const ir::Dialect& dialect = module.dialect();
  if (op.is_syntax || op.callee || (!op.regions.empty() && dialect.runs_regions(op))) return false;
  if (op.kind == Effect) return !dialect.collective_groups(op).empty();
  if (op.kind == Reshape || op.kind == Identity) return with_views || !dialect.shared_operand(module, op);
  if (op.kind == Unknown) return !op.operands.empty() || !op.results.empty();
  return op.kind == Call || (op.kind >= Convolution && op.kind <= Convert && op.kind != ShapeOf);
}

std::vector<ir::OpId> ops_held_by(const ir::Module& module, const ir::Op& op, ir::Attrs names,
                                  std::unordered_map<Str, ir::OpId>& by_name) {
  std::vector<ir::OpId> ops;
  if (op.regions.empty() || module.dialect().runs_regions(op)) ops = ir::ops_within(module, module.id(op));
  std::erase_if(ops, [&](ir::OpId id) {
    const ir::Op& inner = module[id];
    return &inner == &op || inner.is_syntax || inner.kind == ir::OpKind::Yield ||
           inner.kind == ir::OpKind::Argument;
  });
  if (ops.empty() && (!op.is_syntax || op.callee)) ops = {module.id(op)};
  if (names.empty()) return ops;
  for (size_t i = by_name.empty() ? 0 : module.ops().size(); i < module.ops().size(); ++i)
    by_name.try_emplace(module.ops()[i].name, i);
  std::set<std::string_view> held;
  for (ir::OpId id : ops) held.insert(module[id].name);
  for (const ir::Attr& name : names) {
    const auto found = by_name.find(name.as_str());
    if (found != by_name.end() && held.insert(name.as_str()).second) ops.push_back(found->second);
  }
  return ops;
}

std::optional<double> bytes_in(const ops::Inference& inference, std::span<const ir::ValueId> values) {
  double sum = 0;
  for (ir::ValueId value : values) {
    const ir::Type* type = inference.type(value);
    if (!value || (type != nullptr && type->kind == ir::Type::Kind::Opaque)) continue;
    const std::optional<int64_t> bytes = ir::byte_count(type);
    if (!bytes) return std::nullopt;
    sum += static_cast<double>(*bytes);
  }
  return sum;
}

/// Returns the bytes that ops take out of an operand, if all that they do with it is to index it.
std::optional<double> bytes_indexed(const ir::Module& module, const ops::Inference& inference,
                                    const ir::Op& op, size_t slot) {
  if (op.kind == ir::OpKind::Index) return bytes_in(inference, op.results);
  if (op.regions.size() != 1 || module[op.regions[0]].blocks.empty()) return std::nullopt;
  const std::vector<ir::ValueId>& arguments = module[module[op.regions[0]].blocks[0]].arguments;
  if (arguments.size() != op.operands.size() || module.uses(arguments[slot]).empty()) return std::nullopt;
  double sum = 0;
  for (const ir::Use& use : module.uses(arguments[slot])) {
    const std::optional<double> bytes = bytes_in(inference, module[use.op].results);
    if (module[use.op].kind != ir::OpKind::Index || !bytes) return std::nullopt;
    sum += *bytes;
  }
  return sum;
}

}  // namespace

std::vector<KernelLaunch> launches_of(const ir::Module& module, bool with_views) {
  const ir::Dialect& dialect = module.dialect();
  std::vector<bool> is_inside(module.ops().size());
  for (const ir::Op& op : module.ops()) {
    const bool has_body = op.callee || op.launched || !op.regions.empty();
    if (!has_body || is_inside[module.id(op).index] ||
        (dialect.runs_regions(op) && !dialect.launch_of(module, op)))
      continue;
    for (ir::OpId inner : ir::ops_within(module, module.id(op)))
      is_inside[inner.index] = is_inside[inner.index] || inner != module.id(op);
  }
  std::vector<KernelLaunch> launches;
  std::unordered_map<Str, ir::OpId> by_name;
  for (const ir::Step& step : ir::execution_order(module, /*with_wrappers=*/true)) {
    const ir::Op& op = module[step.op];
    if (!step.runs || is_inside[step.op.index]) continue;
    if (const std::optional<ir::Launch> launch = dialect.launch_of(module, op)) {
      launches.push_back(
          {step.op,
           launch->kernel.empty() ? fmt::format("{} id:{}", dialect.title_of(op), step.op.index)
                                  : std::string(launch->kernel),
           launch->code, launch->is_library, false, ops_held_by(module, op, launch->named_ops, by_name)});
    } else if (!module.facts().lists_launches && does_work(module, op, with_views)) {
      launches.push_back(
          {step.op, (op.name.empty() ? op.type : op.name).string(), {}, true, true, {step.op}});
    }
  }
  return launches;
}

double operations_of(const ops::Cost& cost) {
  return (2 * static_cast<double>(cost.macs.value_or(0)) + static_cast<double>(cost.other.value_or(0))) /
         std::max(cost.runs, 1U);
}

std::optional<double> work_of(const ir::Module& module, const ops::Inference& inference, ir::OpId op) {
  std::optional<double> sum;
  for (ir::OpId inner : ir::ops_within(module, op)) {
    const ops::Cost& cost = inference.costs[inner.index];
    // The graph does not say which arm ran, or what the trip count was.
    const bool varies = module[inner].kind == ir::OpKind::Branch || module[inner].kind == ir::OpKind::Loop;
    if (varies || cost.gap != ops::Gap::None) return std::nullopt;
    if (cost.macs || cost.other) sum = sum.value_or(0) + operations_of(cost);
  }
  return sum;
}

std::optional<double> traffic_of(const ir::Module& module, const ops::Inference& inference, ir::OpId id) {
  const ir::Op& op = module[id];
  if (op.operands.empty() && op.results.empty()) return std::nullopt;
  std::optional<double> sum = bytes_in(inference, op.results);
  for (size_t slot = 0; slot < op.operands.size() && sum; ++slot) {
    // A buffer that the op is given to fill is among its results too.
    const ir::OpId producer = op.operands[slot].value ? module[op.operands[slot].value].op : ir::OpId();
    if (producer && module[producer].kind == ir::OpKind::Effect &&
        module.dialect().access(module, op, slot).writes)
      continue;
    const std::optional<double> bytes = bytes_in(inference, {&op.operands[slot].value, 1});
    if (!bytes) return std::nullopt;
    *sum += std::min(*bytes, bytes_indexed(module, inference, op, slot).value_or(*bytes));
  }
  return sum;
}

}  // namespace irscope::analysis
