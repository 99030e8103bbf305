#include "diff/draft.h"

#include <algorithm>

namespace irscope::diff {

Bag Draft::lacking(Side side) const {
  const auto all_of = [&](Side of) {
    Bag all = inner_ops[of];
    if (has_call) all.insert(all.end(), plain_ops[of].begin(), plain_ops[of].end());
    std::ranges::sort(all);
    return all;
  };
  Bag lacked;
  if (!inner_ops[1 - side].empty())
    std::ranges::set_difference(all_of(1 - side), all_of(side), std::back_inserter(lacked));
  return lacked;
}

Drafts::Drafts(const Cuts& cuts)
    : cuts_(cuts),
      grouper_(cuts.mapping()),
      draft_of_{std::vector(graph(0).size(), kNone), std::vector(graph(1).size(), kNone)} {}

std::optional<Draft> Drafts::start(const Cut& cut) {
  if (draft_of_[0][cut[0].node] != kNone && draft_of_[1][cut[1].node] != kNone) return std::nullopt;
  const Side first = draft_of_[0][cut[0].node] == kNone ? 0 : 1;
  Draft draft = {count_++, {first, cut[first].node}};
  take(draft, first, cut[first].node);
  return draft;
}

bool Drafts::is_live_user(Side side, const Edge& edge) const {
  const Node& user = graph(side)[edge.node];
  const bool is_bypassed =
      user.is(ir::OpKind::Reshape) && graph(side).users(edge.node).empty() && is_unclaimed(side, edge.node);
  return !edge.is_control() && !user.is(ir::OpKind::ShapeOf) && !user.is(ir::OpKind::Generate) &&
         !is_bypassed;
}

bool Drafts::is_used_outside(const Draft& draft, Side side, uint32_t node,
                             std::span<const uint32_t> passed) const {
  return std::ranges::any_of(graph(side).users(node), [&](const Edge& edge) {
    return is_live_user(side, edge) && draft_of_[side][edge.node] != draft.id &&
           std::ranges::count(passed, edge.node) == 0;
  });
}

size_t Drafts::result_count(const Draft& draft, Side side) const {
  std::vector<Port> results;
  for (uint32_t node :
       std::span(draft.members[side]).first(std::min(draft.members[side].size(), kMostOpen))) {
    for (const Edge& edge :
         graph(side).users(node).first(std::min(graph(side).users(node).size(), kMostOpen))) {
      const Port value = {node, edge.port};
      if (is_live_user(side, edge) && draft_of_[side][edge.node] != draft.id &&
          std::ranges::count(results, value) == 0)
        results.push_back(value);
    }
  }
  return results.size();
}

bool Drafts::may_take(const Draft& draft, Side side, uint32_t node) const {
  if (!is_unclaimed(side, node)) return false;
  if (!is_used_outside(draft, side, node)) return true;
  return !graph(side)[node].is_cast_or_identity && result_count(draft, 1 - side) > result_count(draft, side);
}

void Drafts::open_operands(Draft& draft, Side side, uint32_t node) {
  std::erase_if(draft.open[side], [&](Port value) { return value.node == node; });
  const Bag inner = inner_ops(graph(side), node);
  draft.has_body[side] |= !graph(side).bodies_run_by(node).empty();
  draft.has_call |= bool{graph(side)[node].op->callee};
  if (draft.inner_ops[side].size() < kMostShared)
    draft.inner_ops[side].insert(draft.inner_ops[side].end(), inner.begin(), inner.end());
  if (inner.empty() && draft.plain_ops[side].size() < kMostShared)
    draft.plain_ops[side].push_back(graph(side)[node].type);
  for (const Edge& edge : graph(side).inputs(node)) {
    const uint32_t twin = cuts_.mapping().twin_of(side, edge.node);
    const Port value = {twin != kNone ? twin : edge.node, edge.port};
    const bool is_new = draft.open[side].size() <= kMostOpen &&
                        std::ranges::count(draft.open[side], value) == 0 &&
                        std::ranges::count(draft.shared[side], value.node) == 0;
    if (is_new && !edge.is_control() && !graph(side)[edge.node].is_static &&
        draft_of_[side][edge.node] != draft.id)
      draft.open[side].push_back(value);
  }
}

void Drafts::take(Draft& draft, Side first_side, uint32_t first) {
  std::vector<std::pair<Side, uint32_t>> nodes = {{first_side, first}};
  while (!nodes.empty()) {
    const auto [side, node] = nodes.back();
    nodes.pop_back();
    grouper_.link(side, node, draft.first.first, draft.first.second);
    if (draft_of_[side][node] != kNone) continue;
    draft_of_[side][node] = draft.id;
    draft.members[side].push_back(node);
    draft.work[side] += work_of(graph(side), node);
    open_operands(draft, side, node);
    for (uint32_t other : cuts_.counterparts(side, node)) nodes.emplace_back(1 - side, other);
  }
}

}  // namespace irscope::diff
