#include "ir/order.h"

#include <algorithm>

namespace irscope::ir {
namespace {

/// Appends `start` and all that it reaches and is not yet seen, each after what it reaches.
template <class Follows>
void walk(const Buckets<>& edges, uint32_t start, std::vector<bool>& is_seen, std::vector<uint32_t>& finished,
          Follows follows) {
  if (is_seen[start]) return;
  is_seen[start] = true;
  if (std::ranges::all_of(edges[start], [&](uint32_t other) { return is_seen[other]; })) {
    finished.push_back(start);  // The usual case, which needs no stack.
    return;
  }
  for (std::vector<std::pair<uint32_t, size_t>> stack = {{start, 0}}; !stack.empty();) {
    auto& [node, next] = stack.back();
    if (next == edges[node].size()) {
      finished.push_back(node);
      stack.pop_back();
    } else if (const uint32_t other = edges[node][next++]; !is_seen[other] && follows(other)) {
      is_seen[other] = true;
      stack.emplace_back(other, 0);
    }
  }
}

/// The op itself or the one around it that is in `block`; none if there is none.
OpId holder_in(const Module& module, OpId op, BlockId block) {
  while (op && module[op].block != block) op = module.owner(op);
  return op;
}

void add_steps(const Module& module, const Buckets<OpId>& ordered, const Region& region, size_t depth,
               std::vector<Step>& steps) {
  for (BlockId block : region.blocks) {
    for (OpId op : ordered[block.index]) {
      if (!module[op].is_syntax)
        steps.push_back({op, depth, module[op].order || !module[ordered[block.index][0]].order});
      for (RegionId inner : module[op].regions) add_steps(module, ordered, module[inner], depth + 1, steps);
    }
  }
}

}  // namespace

Buckets<> needs_by_op(const Module& module) {
  return {module.ops().size(), [&](auto add) {
            const auto need = [&](OpId user, OpId maker) {
              if (!maker) return;
              add(user.index, maker.index);
              const OpId outer = holder_in(module, user, module[maker].block);
              if (outer && outer != user) add(outer.index, maker.index);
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

/// Kosaraju's two walks.
std::vector<std::vector<OpId>> cycles_of(const Buckets<>& needs) {
  const Buckets<> users(needs.keys(), [&](auto add) {
    for (uint32_t op = 0; op < needs.keys(); ++op) {
      for (uint32_t needed : needs[op]) add(needed, op);
    }
  });
  const auto any = [](uint32_t /*op*/) { return true; };
  std::vector<bool> is_seen(needs.keys());
  std::vector<uint32_t> finished;
  for (uint32_t op = 0; op < needs.keys(); ++op) walk(needs, op, is_seen, finished, any);
  is_seen.flip();
  std::vector<std::vector<OpId>> cycles;
  std::vector<uint32_t> members;
  for (size_t i = finished.size(); i-- > 0; members.clear()) {
    walk(users, finished[i], is_seen, members, any);
    std::ranges::sort(members);
    if (members.size() > 1 || (members.size() == 1 && std::ranges::count(needs[members[0]], members[0]) > 0))
      cycles.emplace_back(members.begin(), members.end());
  }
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
      walk(needs, op.index, is_seen, order,
           [&](uint32_t other) { return ops[other].block == module[op].block; });
  }
  if (std::ranges::any_of(ops, [](const Op& op) { return op.order.has_value(); }))
    std::ranges::stable_sort(order, {}, [&](uint32_t op) { return ops[op].order.value_or(kNone); });
  return {module.blocks().size(), [&](auto add) {
            for (uint32_t op : order) add(ops[op].block.index, OpId(op));
          }};
}

std::vector<Step> execution_order(const Module& module) {
  const Buckets<OpId> ordered = ops_in_order(module);
  std::vector<Step> steps;
  add_steps(module, ordered, module.main(), 0, steps);
  for (const Function& function : module.functions())
    add_steps(module, ordered, module[function.body], 1, steps);
  return steps;
}

}  // namespace irscope::ir
