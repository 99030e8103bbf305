// No edge leads into a function that nothing calls, so among several that are alike only their names say
// which is which.

#include <algorithm>
#include <unordered_map>

#include "diff/matchers.h"

namespace irscope::diff {
namespace {

/// Maps the name of each uncalled function to its body. A name that two of them share maps to none.
std::unordered_map<Str, ir::RegionId> uncalled_functions(const ir::Module& module) {
  std::vector<bool> is_called(module.functions().size());
  for (const ir::Op& op : module.ops()) {
    if (op.callee) is_called[op.callee.index] = true;
  }
  std::unordered_map<Str, ir::RegionId> bodies;
  for (size_t i = 0; i < is_called.size(); ++i) {
    const ir::Function& function = module.functions()[i];
    if (!is_called[i] && !bodies.try_emplace(function.name, function.body).second) bodies[function.name] = {};
  }
  return bodies;
}

/// Lists the ops at any depth, breadth first, so that their order depends only on the order of the file.
std::vector<uint32_t> ops_in(const ir::Module& module, ir::RegionId body) {
  std::vector<uint32_t> ops;
  std::vector<ir::RegionId> regions = {body};
  for (size_t i = 0; i < regions.size(); ++i) {
    for (ir::BlockId block : module[regions[i]].blocks) {
      for (ir::OpId op : module[block].ops) {
        ops.push_back(op.index);
        std::ranges::copy(module[op].regions, std::back_inserter(regions));
      }
    }
  }
  return ops;
}

}  // namespace

void match_uncalled_functions(Mapping& mapping, Likeness likeness) {
  const Graph& before = mapping.graph(0);
  const Graph& after = mapping.graph(1);
  if (before.module().functions().empty() || after.module().functions().empty()) return;
  const std::unordered_map<Str, ir::RegionId> old_bodies = uncalled_functions(before.module());
  const std::unordered_map<Str, ir::RegionId> new_bodies = uncalled_functions(after.module());
  const auto are_alike = [&](uint32_t a, uint32_t b) {
    if (before[a].kind != after[b].kind || before[a].type != after[b].type) return false;
    return likeness == Likeness::Types || before[a].kind != Node::Kind::Op ||
           (mapping.match_of(0, a) == mapping.match_of(1, b) &&
            before.features()[a].neighbourhood_hash == after.features()[b].neighbourhood_hash);
  };
  for (const ir::Function& function : before.module().functions()) {
    const auto old_body = old_bodies.find(function.name);
    const auto new_body = new_bodies.find(function.name);
    if (old_body == old_bodies.end() || new_body == new_bodies.end() || !old_body->second ||
        !new_body->second)
      continue;
    const std::vector<uint32_t> as = ops_in(before.module(), old_body->second);
    const std::vector<uint32_t> bs = ops_in(after.module(), new_body->second);
    if (!std::ranges::equal(as, bs, are_alike)) continue;
    for (size_t i = 0; i < as.size(); ++i) {
      if (before[as[i]].kind == Node::Kind::Op && mapping.is_free(0, as[i]) && mapping.is_free(1, bs[i]))
        mapping.pair(as[i], bs[i], Reason::Structure);
    }
  }
}

}  // namespace irscope::diff
