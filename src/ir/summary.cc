#include "ir/summary.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace irscope::ir {
namespace {

std::vector<std::pair<Str, ValueId>> outputs_of(const Module& module) {
  std::vector<std::pair<Str, ValueId>> outputs;
  const auto add = [&](Str given, ValueId id) {
    if (!id) return;
    const Value& value = module[id];
    const Str own = value.name.empty() && value.op ? module[value.op].name : value.name;
    outputs.emplace_back(given.empty() ? own : given, id);
  };
  const Block& top = module[module.main().blocks[0]];
  for (OpId id : top.ops) {
    const Op& op = module[id];
    if (op.kind != OpKind::Output) continue;
    for (const Operand& operand : op.operands) add(op.operands.size() == 1 ? op.name : Str(), operand.value);
  }
  for (ValueId value : top.yields) add({}, value);
  return outputs;
}

}  // namespace

Str name_or_callee(const Module& module, OpId id) {
  const Op& op = module[id];
  if (!op.name.empty() || op.kind != OpKind::Call) return op.name;
  if (op.callee) return module[op.callee].name;
  return op.regions.empty() ? Str() : module[op.regions[0]].name;
}

std::vector<OpId> ops_within(const Module& module, OpId op) {
  std::vector<OpId> ops = {op};
  std::set<RegionId> seen;
  for (size_t i = 0; i < ops.size(); ++i) {
    const Op& next = module[ops[i]];
    std::vector<RegionId> regions(next.regions.begin(), next.regions.end());
    if (next.callee) regions.push_back(module[next.callee].body);
    if (next.launched) regions.push_back(next.launched);
    for (RegionId region : regions) {
      if (!seen.insert(region).second) continue;
      for (BlockId block : module[region].blocks)
        std::ranges::copy(module[block].ops, std::back_inserter(ops));
    }
  }
  return ops;
}

std::vector<std::string> source_lines(const Module& module, OpId op) {
  std::vector<std::string> lines = module.dialect().source_lines(module[op]);
  if (!lines.empty() || !is_wrapper(module[op])) return lines;
  std::set<std::string> seen;
  for (OpId inner : ops_within(module, op)) {
    const std::vector<std::string> own = module.dialect().source_lines(module[inner]);
    if (!own.empty() && seen.insert(own[0]).second) lines.push_back(own[0]);
  }
  return lines;
}

Summary summarize(const Module& module) {
  Summary summary;
  std::unordered_map<Str, size_t> counts;
  for (const Op& op : module.ops()) {
    if (op.is_syntax) continue;
    ++summary.ops;
    ++counts[op.type];
    summary.operands += std::ranges::count_if(op.operands, [](const Operand& o) { return bool{o.value}; });
    summary.control_edges += op.control_inputs.size();
  }
  summary.op_counts.assign(counts.begin(), counts.end());
  std::ranges::sort(summary.op_counts, [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first.view() < b.first.view();
  });
  for (size_t i = 0; i < module.values().size(); ++i) {
    if (module.values()[i].role == ValueRole::Input) summary.inputs.emplace_back(i);
    if (module.values()[i].role == ValueRole::Weight) ++summary.weights;
  }
  summary.outputs = outputs_of(module);
  return summary;
}

}  // namespace irscope::ir
