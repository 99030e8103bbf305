#include "diff/leftovers.h"

#include <algorithm>

#include "diff/operands.h"
#include "diff/vocabulary.h"

namespace irscope::diff {
namespace {

/// A static op that feeds more foldings than this counts as shared between them, and joins none.
constexpr size_t kMostMerged = 8;
/// A constant is followed through at most this many copies.
constexpr size_t kLongestCopy = 4;

void seed_operand(const Mapping& mapping, Grouper& grouper, Side side, uint32_t node, uint32_t other) {
  const Node& here = mapping.graph(side)[node];
  const Node& there = mapping.graph(1 - side)[other];
  if (!may_be_rewritten(mapping, side, node) || here.is_stored || !there.is_static) return;
  // A copy of a constant is an op added to an edge, and no folding.
  uint32_t source = node;
  for (size_t step = 0; step < kLongestCopy && mapping.graph(side)[source].is(ir::OpKind::Identity) &&
                        !mapping.graph(side).inputs(source).empty();
       ++step)
    source = mapping.graph(side).inputs(source)[0].node;
  if (there.is_stored && mapping.graph(side)[source].is_stored &&
      mapping.graph(side).features()[source].contents_hash ==
          mapping.graph(1 - side).features()[other].contents_hash)
    return;
  const bool is_shared = there.is_literal && mapping.graph(1 - side).users(other).size() > 1;
  if (may_be_rewritten(mapping, 1 - side, other) && !is_shared) {
    grouper.link(side, node, 1 - side, other);
  } else if (there.is_stored && (mapping.is_free(1 - side, other) || there.is_literal)) {
    grouper.link(side, node, side, node);
  }
}

void seed_static_operands(const Mapping& mapping, Grouper& grouper, uint32_t match) {
  const auto reads_static = [&](Side side) {
    return std::ranges::any_of(mapping.matches()[match].nodes[side], [&](uint32_t node) {
      return std::ranges::any_of(mapping.graph(side).inputs(node),
                                 [&](const Edge& edge) { return mapping.graph(side)[edge.node].is_static; });
    });
  };
  const auto reads_free = [&](Side side) {
    return std::ranges::any_of(mapping.matches()[match].nodes[side], [&](uint32_t node) {
      return std::ranges::any_of(mapping.graph(side).inputs(node), [&](const Edge& edge) {
        return may_be_rewritten(mapping, side, edge.node);
      });
    });
  };
  if (!(reads_free(0) && reads_static(1)) && !(reads_free(1) && reads_static(0))) return;
  for (const OperandPair& pair : line_up_operands(mapping, match)) {
    if (pair[0] == nullptr || pair[1] == nullptr) continue;
    for (Side side : {0, 1}) seed_operand(mapping, grouper, side, pair[side]->node, pair[1 - side]->node);
  }
}

/// Goes backwards, since an op that only rewritten ops use was rewritten with them. Two rewrites of the
/// model's data stay apart even if they share an op.
void spread_to_producers(const Mapping& mapping, Grouper& grouper, Side side) {
  const Graph& graph = mapping.graph(side);
  std::vector<bool> serves_data(graph.size());
  std::vector<uint32_t> sets;
  for (size_t i = graph.order().size(); i-- > 0;) {
    const uint32_t node = graph.order()[i];
    serves_data[node] = !graph[node].is_static;
    if (!may_be_rewritten(mapping, side, node) || grouper.has(side, node)) continue;
    sets.clear();
    for (const Edge& edge : graph.users(node)) {
      serves_data[node] = serves_data[node] || serves_data[edge.node];
      const uint32_t user =
          graph.scalar_owner(edge.node) != kNone ? graph.scalar_owner(edge.node) : edge.node;
      sets.push_back(!edge.is_control() && grouper.has(side, user) ? grouper.set_of(side, user) : kNone);
    }
    std::ranges::sort(sets);
    sets.erase(std::ranges::unique(sets).begin(), sets.end());
    const bool may_merge = !graph[node].is_stored && !graph[node].is_cast_or_identity && !serves_data[node];
    if (sets.empty() || sets.back() == kNone || sets.size() > (may_merge ? kMostMerged : 1)) continue;
    for (uint32_t set : sets) grouper.add_to_set(set, side, node);
  }
}

/// A function with several calls is written once, so it goes with only one of them.
void add_bodies(const Mapping& mapping, Grouper& grouper, Side side) {
  const Graph& graph = mapping.graph(side);
  std::vector<uint32_t> holders(graph.module().regions().size(), kNone);
  for (uint32_t node : graph.order()) {
    const ir::FunctionId callee = graph[node].op != nullptr ? graph[node].op->callee : ir::FunctionId();
    if (!callee) continue;
    uint32_t& holder = holders[graph.module()[callee].body.index];
    if (holder == kNone || !mapping.is_free(side, node)) holder = node;
  }
  // A function that an inlined function calls is found in the next round.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (uint32_t node : graph.order()) {
      if (!mapping.is_free(side, node) || !graph.is_detached(node) || grouper.has(side, node)) continue;
      const uint32_t holder =
          graph.scalar_owner(node) != kNone ? graph.scalar_owner(node) : holders[graph.body_of(node).index];
      if (holder == kNone || !grouper.has(side, holder)) continue;
      grouper.link(side, node, side, holder);
      has_grown = true;
    }
  }
}

}  // namespace

bool may_be_rewritten(const Mapping& mapping, Side side, uint32_t node) {
  return mapping.is_free(side, node) && mapping.twin_of(side, node) == kNone &&
         mapping.graph(side)[node].kind == Node::Kind::Op && mapping.graph(side).scalar_owner(node) == kNone;
}

void add_leftovers(const Mapping& mapping, Grouper& grouper) {
  for (uint32_t match : matches_beside_free_ops(mapping)) seed_static_operands(mapping, grouper, match);
  for (Side side : {0, 1}) {
    spread_to_producers(mapping, grouper, side);
    add_bodies(mapping, grouper, side);
  }
}

}  // namespace irscope::diff
