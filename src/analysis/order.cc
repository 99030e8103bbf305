#include "analysis/order.h"

#include <algorithm>

namespace irscope::analysis {
namespace {

/// Appends `start` and all that it reaches and is not yet seen, each after what it reaches.
template <class Follows>
void walk(const Buckets<>& edges, uint32_t start, std::vector<bool>& is_seen, std::vector<uint32_t>& finished,
          Follows follows) {
  if (is_seen[start]) return;
  is_seen[start] = true;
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
ir::OpId holder_in(const ir::Module& module, ir::OpId op, ir::BlockId block) {
  while (op && module[op].block != block) op = module.owner(op);
  return op;
}

class Sequencer {
 public:
  explicit Sequencer(const ir::Module& module)
      : module_(module), needs_(needs_by_op(module)), is_seen_(module.ops().size()) {}

  std::vector<Step> run() {
    add_region(module_.main(), 0);
    for (const ir::Function& function : module_.functions()) add_region(module_[function.body], 1);
    return std::move(steps_);
  }

 private:
  void add_region(const ir::Region& region, size_t depth) {
    for (ir::BlockId block : region.blocks) {
      const auto turn = [&](uint32_t op) { return module_.ops()[op].order.value_or(kNone); };
      std::vector<uint32_t> ops;
      for (ir::OpId op : module_[block].ops)
        walk(needs_, op.index, is_seen_, ops,
             [&](uint32_t other) { return module_.ops()[other].block == block; });
      std::ranges::stable_sort(ops, {}, turn);
      for (uint32_t op : ops) {
        if (!module_.ops()[op].is_syntax)
          steps_.push_back({ir::OpId(op), depth, turn(op) != kNone || turn(ops[0]) == kNone});
        for (ir::RegionId inner : module_.ops()[op].regions) add_region(module_[inner], depth + 1);
      }
    }
  }

  const ir::Module& module_;
  Buckets<> needs_;
  std::vector<bool> is_seen_;
  std::vector<Step> steps_;
};

}  // namespace

Buckets<> needs_by_op(const ir::Module& module) {
  return {module.ops().size(), [&](auto add) {
            const auto need = [&](ir::OpId user, ir::OpId maker) {
              if (!maker) return;
              add(user.index, maker.index);
              const ir::OpId outer = holder_in(module, user, module[maker].block);
              if (outer && outer != user) add(outer.index, maker.index);
            };
            for (const ir::Op& op : module.ops()) {
              for (const ir::Operand& operand : op.operands)
                need(module.id(op), operand.value ? module[operand.value].op : ir::OpId());
              for (ir::OpId before : op.control_inputs) need(module.id(op), before);
            }
            for (const ir::Block& block : module.blocks()) {
              const ir::OpId owner = module[block.region].owner;
              for (ir::ValueId value : block.yields) {
                if (owner && value && module[value].op && module.owner(module[value].op) != owner)
                  need(owner, module[value].op);
              }
            }
          }};
}

/// Kosaraju's two walks.
std::vector<std::vector<ir::OpId>> cycles_of(const Buckets<>& needs) {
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
  std::vector<std::vector<ir::OpId>> cycles;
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

std::vector<Step> execution_order(const ir::Module& module) { return Sequencer(module).run(); }

}  // namespace irscope::analysis
