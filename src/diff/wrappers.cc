#include "diff/wrappers.h"

#include <map>
#include <set>

#include "ir/summary.h"

namespace irscope::diff {

std::vector<std::pair<ir::OpId, ir::OpId>> paired_wrappers(const Diff& diff, const ir::Module& before,
                                                           const ir::Module& after) {
  using Pair = std::pair<ir::OpId, ir::OpId>;
  if (before.regions().size() == 1 || after.regions().size() == 1) return diff.same_syntax;
  std::map<Pair, size_t> shared;
  for (const Change& change : diff.changes) {
    if (change.before.empty() || change.after.empty()) continue;
    Pair owners = {before.owner(change.before.back()), after.owner(change.after.back())};
    for (; owners.first && owners.second; owners = {before.owner(owners.first), after.owner(owners.second)}) {
      if (ir::is_wrapper(before[owners.first]) && ir::is_wrapper(after[owners.second])) ++shared[owners];
    }
  }
  std::vector<std::pair<Pair, size_t>> ranked(shared.begin(), shared.end());
  std::ranges::stable_sort(ranked, std::greater<>(), [&](const std::pair<Pair, size_t>& entry) {
    const Str name = before[entry.first.first].name;
    return std::pair(!name.empty() && name == after[entry.first.second].name, entry.second);
  });
  std::array<std::set<ir::OpId>, 2> taken;
  std::vector<Pair> pairs = diff.same_syntax;
  for (const auto& [pair, count] : ranked) {
    if (taken[0].contains(pair.first) || taken[1].contains(pair.second)) continue;
    taken[0].insert(pair.first);
    taken[1].insert(pair.second);
    pairs.push_back(pair);
  }
  return pairs;
}

std::vector<ir::OpId> wrapped_ops(const ir::Module& module, ir::OpId op) {
  if (!ir::is_wrapper(module[op]) || module[op].regions.empty()) return {};
  std::vector<ir::OpId> ops = ir::ops_within(module, op);
  std::erase_if(ops, [&](ir::OpId inner) { return module[inner].is_syntax; });
  return ops;
}

}  // namespace irscope::diff
