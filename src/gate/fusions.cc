#include "gate/fusions.h"

#include <map>
#include <set>

#include "base/disjoint_sets.h"
#include "base/record.h"
#include "diff/graph.h"
#include "diff/vocabulary.h"

namespace irscope::gate {
namespace {

bool computes(const ir::Op& op) { return diff::is_compute(op.kind); }

/// The kernels of one graph that compute on its inputs. Arithmetic on weights is what folding leaves behind.
struct ComputeKernels {
  explicit ComputeKernels(const ir::Module& graph)
      : module(graph), launches(analysis::launches_of(graph)), of_op(graph.ops().size()) {
    const diff::Graph nodes(graph);
    std::erase_if(launches, [&](const analysis::KernelLaunch& launch) {
      return std::ranges::none_of(
          launch.ops, [&](ir::OpId op) { return computes(module[op]) && !nodes[op.index].is_static; });
    });
    for (uint32_t i = 0; i < launches.size(); ++i) {
      for (ir::OpId op : launches[i].ops) of_op[op.index].push_back(i);
    }
  }

  std::string titles(const std::vector<uint32_t>& some) const {
    constexpr size_t kLongest = 120;
    return elide(join(list_of(some, [&](uint32_t i) { return kernel_title(module, launches[i]); }), ", "),
                 kLongest);
  }

  const ir::Module& module;
  std::vector<analysis::KernelLaunch> launches;
  std::vector<std::vector<uint32_t>> of_op;
};

/// Joins the kernels that share an op across the two graphs. Each group lists its kernels on each side.
std::map<uint32_t, std::array<std::vector<uint32_t>, 2>> groups_of(const std::array<ComputeKernels, 2>& sides,
                                                                   const diff::Diff& diff) {
  const std::array<uint32_t, 2> starts = {0, static_cast<uint32_t>(sides[0].launches.size())};
  DisjointSets groups(starts[1] + sides[1].launches.size());
  for (const diff::Change& change : diff.changes) {
    if (change.before.empty() || change.after.empty()) continue;
    std::vector<uint32_t> joined;
    for (size_t side = 0; side < 2; ++side) {
      for (ir::OpId op : side == 0 ? change.before : change.after) {
        if (sides[side].module[op].kind == ir::OpKind::Constant) continue;
        for (uint32_t kernel : sides[side].of_op[op.index]) joined.push_back(starts[side] + kernel);
      }
    }
    for (uint32_t kernel : joined) groups.unite(joined[0], kernel);
  }
  std::map<uint32_t, std::array<std::vector<uint32_t>, 2>> members;
  for (size_t side = 0; side < 2; ++side) {
    for (uint32_t i = 0; i < sides[side].launches.size(); ++i)
      members[groups.find(starts[side] + i)][side].push_back(i);
  }
  return members;
}

}  // namespace

std::string kernel_title(const ir::Module& module, const analysis::KernelLaunch& launch) {
  if (launch.ops.size() == 1 && launch.ops[0] == launch.op)
    return std::string(module.dialect().title_of(module[launch.op]));
  std::set<std::string> titles;
  for (const bool computing_only : {true, false}) {
    for (ir::OpId op : launch.ops) {
      if (!computing_only || computes(module[op])) titles.emplace(module.dialect().title_of(module[op]));
    }
    if (!titles.empty()) break;
  }
  return titles.empty() ? launch.kernel : join({titles.begin(), titles.end()}, " + ");
}

bool is_fusion(const ir::Module& module, const analysis::KernelLaunch& launch) {
  if (std::ranges::count_if(launch.ops, [&](ir::OpId op) { return computes(module[op]); }) > 1) return true;
  const ir::Op& op = module[launch.op];
  if (!computes(op)) return false;
  const std::string word = diff::word_of(module, op);
  return op.origins.size() > 1 ||
         std::ranges::any_of(std::array{"fused", "fusion", "gelu", "attention", "layernorm", "rmsnorm",
                                        "rotary", "silu", "swish", "gemm"},
                             [&](const char* part) { return contains(word, part); });
}

/// A group with more kernels than before lost a fusion.
std::vector<LostFusions> lost_fusions(const ir::Module& before, const ir::Module& after,
                                      const diff::Diff& diff) {
  const std::array sides = {ComputeKernels(before), ComputeKernels(after)};
  std::map<std::pair<std::string, std::string>, LostFusions> by_titles;
  for (const auto& [group, kernels] : groups_of(sides, diff)) {
    if (kernels[0].empty() || kernels[1].size() <= kernels[0].size()) continue;
    const std::pair titles(sides[0].titles(kernels[0]), sides[1].titles(kernels[1]));
    LostFusions& lost = by_titles.try_emplace(titles, LostFusions{titles.first, titles.second}).first->second;
    ++lost.count;
    for (uint32_t kernel : kernels[0]) lost.old_ops.push_back(sides[0].launches[kernel].op);
    for (uint32_t kernel : kernels[1]) lost.new_ops.push_back(sides[1].launches[kernel].op);
  }
  return list_of(by_titles, [](const auto& entry) { return entry.second; });
}

}  // namespace irscope::gate
