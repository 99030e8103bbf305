#include "ir/order.h"

#include <algorithm>

#include "base/graph_search.h"

namespace irscope::ir {
namespace {

/// Returns the op or its ancestor that lies directly in `block`, or none.
OpId ancestor_in(const Module& module, OpId op, BlockId block) {
  while (op && module[op].block != block) op = module.owner(op);
  return op;
}

void add_steps(const Module& module, const Buckets<OpId>& ordered, const Region& region, size_t depth,
               std::vector<Step>& steps) {
  for (BlockId block : region.blocks) {
    for (OpId op : ordered[block.index]) {
      steps.push_back({op, depth, module[op].order || !module[ordered[block.index][0]].order});
      for (RegionId inner : module[op].regions) add_steps(module, ordered, module[inner], depth + 1, steps);
    }
  }
}

}  // namespace

Buckets<> needs_by_op(const Module& module) {
  return {module.ops().size(), [&](auto add) {
            const auto need = [&](OpId user, OpId producer) {
              if (!producer) return;
              add(user.index, producer.index);
              const OpId outer = ancestor_in(module, user, module[producer].block);
              if (outer && outer != user) add(outer.index, producer.index);
            };
            for (const Op& op : module.ops()) {
              for (const Operand& operand : op.operands)
                need(module.id(op), operand.value ? module[operand.value].op : OpId());
              for (OpId before : op.control_inputs) need(module.id(op), before);
            }
            for (const Block& block : module.blocks()) {
              const OpId owner = module[block.region].owner;
              for (ValueId value : block.yields) {
                if (owner && value && module[value].op && module.owner(module[value].op) != owner)
                  need(owner, module[value].op);
              }
            }
          }};
}

std::vector<std::vector<OpId>> cycles_of(const Buckets<>& needs) {
  std::vector<std::vector<OpId>> cycles;
  for_each_strong_component(needs, [&](std::span<uint32_t> members) {
    std::ranges::sort(members);
    if (members.size() > 1 || std::ranges::count(needs[members[0]], members[0]) > 0)
      cycles.emplace_back(members.begin(), members.end());
  });
  std::ranges::sort(cycles);
  return cycles;
}

Buckets<OpId> ops_in_order(const Module& module) {
  const Buckets<> needs = needs_by_op(module);
  const std::span<const Op> ops = module.ops();
  std::vector<bool> is_seen(ops.size());
  std::vector<uint32_t> order;
  for (const Block& block : module.blocks()) {
    for (OpId op : block.ops)
      depth_first(needs, op.index, is_seen, order,
                  [&](uint32_t other) { return ops[other].block == module[op].block; });
  }
  if (std::ranges::any_of(ops, [](const Op& op) { return op.order.has_value(); }))
    std::ranges::stable_sort(order, {}, [&](uint32_t op) { return ops[op].order.value_or(kNone); });
  return {module.blocks().size(), [&](auto add) {
            for (uint32_t op : order) add(ops[op].block.index, OpId(op));
          }};
}

std::vector<Step> execution_order(const Module& module, bool with_wrappers) {
  const Buckets<OpId> ordered = ops_in_order(module);
  std::vector<Step> steps;
  add_steps(module, ordered, module.main(), 0, steps);
  for (const Function& function : module.functions())
    add_steps(module, ordered, module[function.body], 1, steps);
  std::erase_if(steps, [&](const Step& step) {
    const Op& op = module[step.op];
    return op.is_syntax && (!with_wrappers || op.kind != OpKind::Call);
  });
  return steps;
}

}  // namespace irscope::ir
