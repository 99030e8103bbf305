#include "diff/cost.h"

#include <algorithm>
#include <map>

#include "diff/equality.h"
#include "diff/work.h"

namespace irscope::diff {
namespace {

/// An operand is followed through at most this many free nodes.
constexpr size_t kMostFollowed = 24;
/// Operands beyond this many are not weighed, so that a hub costs no more time than another node.
constexpr size_t kMostOperands = 16;

/// A pair pays for at most this many operands, since an op without a partner would have to list them all too.
constexpr int kMostCharged = 2;

/// The matches that a value comes from, looking through free nodes.
struct NearestMatches {
  NearestMatches(const Mapping& mapping, Side side, uint32_t node) {
    const Graph& graph = mapping.graph(side);
    std::array<uint32_t, kMostFollowed> queue = {node};
    uint64_t filter = uint64_t{1} << (node % 64);  // It spares most searches of the queue.
    for (size_t next = 0, size = 1; next < size; ++next) {
      if (const uint32_t match = mapping.identity(side, queue[next]); match != kNone) {
        if (std::ranges::count(all(), match) == 0) matches[count++] = match;
        continue;
      }
      for (const Edge& edge : is_complete ? graph.inputs(queue[next]) : std::span<const Edge>()) {
        const uint64_t bit = uint64_t{1} << (edge.node % 64);
        if (graph[edge.node].is_static ||
            ((filter & bit) != 0 && std::ranges::count(std::span(queue).first(size), edge.node) > 0))
          continue;
        is_complete = size < queue.size();
        if (!is_complete) break;
        filter |= bit;
        queue[size++] = edge.node;
      }
    }
  }

  std::span<const uint32_t> all() const { return {matches.data(), count}; }

  bool overlaps(const NearestMatches& other) const {
    return std::ranges::find_first_of(all(), other.all()) != all().end();
  }

  std::array<uint32_t, kMostFollowed> matches;
  size_t count = 0;
  bool is_complete = true;
};

/// Unless `any` is set, only a neighbour without a partner counts.
bool is_in_run_of_reshapes(const Mapping& mapping, Side side, uint32_t node, bool any) {
  const Graph& graph = mapping.graph(side);
  const auto has_one = [&](std::span<const Edge> edges) {
    return std::ranges::any_of(edges.first(std::min(edges.size(), kMostOperands)), [&](const Edge& edge) {
      return (any || mapping.is_free(side, edge.node)) && graph[edge.node].type == graph[node].type;
    });
  };
  return graph[node].is(ir::OpKind::Reshape) && (has_one(graph.inputs(node)) || has_one(graph.users(node)));
}

}  // namespace

/// An op that was added or removed on the way to an operand is paid for by itself, and does not change the
/// operand's source.
bool CostModel::have_same_source(const Edge& a, const Edge& b) const {
  const uint32_t x = mapping_.identity(0, a.node);
  const uint32_t y = mapping_.identity(1, b.node);
  const std::array is_static = {mapping_.graph(0)[a.node].is_static, mapping_.graph(1)[b.node].is_static};
  if (x != kNone && y != kNone)
    return x == y || (mapping_.graph(0)[a.node].is_literal && mapping_.graph(1)[b.node].is_literal);
  const Ancestry& old_ancestry = ancestries_[0][a.node];
  const Ancestry& new_ancestry = ancestries_[1][b.node];
  if (is_static[0] || is_static[1]) {
    // A pass may recompute a weight, but then the old one does not live on elsewhere.
    const bool is_matched_weight =
        (x != kNone && old_ancestry.latest != 0) || (y != kNone && new_ancestry.latest != 0);
    return is_static[0] == is_static[1] &&
           (!is_matched_weight || std::min(old_ancestry.latest, new_ancestry.latest) != 0);
  }
  if (old_ancestry != new_ancestry) return false;
  const NearestMatches before(mapping_, 0, a.node);
  if (y != kNone && before.count > 1) return false;
  const NearestMatches after(mapping_, 1, b.node);
  if (x != kNone && after.count > 1) return false;
  return !before.is_complete || !after.is_complete || before.count == 0 || after.count == 0 ||
         before.overlaps(after);
}

/// In a loop, one operand has a source for the first turn and one for the others, and a copy on the way joins
/// those into one edge. So the operands are compared by slot, and need only have a source in common.
int CostModel::count_differing_slots(std::span<const Edge> as, std::span<const Edge> bs) const {
  std::map<uint32_t, bool> is_same;
  for (const Edge& a : as) {
    std::optional<NearestMatches> sources;
    for (const Edge& b : bs) {
      if (a.slot != b.slot || is_same[a.slot]) continue;
      if (mapping_.identity(0, a.node) != kNone &&
          mapping_.identity(0, a.node) == mapping_.identity(1, b.node)) {
        is_same[a.slot] = true;
        continue;
      }
      if (!sources) sources.emplace(mapping_, 0, a.node);
      is_same[a.slot] = sources->overlaps(NearestMatches(mapping_, 1, b.node)) || have_same_source(a, b);
    }
  }
  return static_cast<int>(std::ranges::count(is_same, false, &std::pair<const uint32_t, bool>::second));
}

int CostModel::count_differing_operands(uint32_t a, uint32_t b) const {
  const auto operands_of = [&](Side side, uint32_t node) {
    const std::span<const Edge> edges = mapping_.graph(side).inputs(node);
    return edges.first(std::min<size_t>(std::ranges::count(edges, false, &Edge::is_control), kMostOperands));
  };
  const std::array operands = {operands_of(0, a), operands_of(1, b)};
  if (std::ranges::any_of(operands[0], &Edge::is_back) || std::ranges::any_of(operands[1], &Edge::is_back))
    return count_differing_slots(operands[0], operands[1]);
  const size_t count = std::min(operands[0].size(), operands[1].size());
  int differing = 0;
  for (size_t i = 0; i < count; ++i) differing += have_same_source(operands[0][i], operands[1][i]) ? 0 : 1;
  if (differing > 0 && count == 2 && mapping_.graph(0)[a].is_commutative) {
    differing = std::min(differing, (have_same_source(operands[0][0], operands[1][1]) ? 0 : 1) +
                                        (have_same_source(operands[0][1], operands[1][0]) ? 0 : 1));
  }
  for (Side side : {0, 1}) {
    for (const Edge& extra : operands[side].subspan(count))
      differing += mapping_.graph(side)[extra.node].is_static ? 0 : 1;
  }
  return differing;
}

int CostModel::cost_of_pair(uint32_t a, uint32_t b) const {
  const Feature& x = mapping_.graph(0).features()[a];
  const Feature& y = mapping_.graph(1).features()[b];
  int cost = kDetailCost * ((x.op_and_literals_hash != y.op_and_literals_hash ? 1 : 0) +
                            (x.exact_hash != y.exact_hash ? 1 : 0));
  if (cost > 0 && mapping_.graph(0)[a].has_body && !mapping_.graph(0)[a].op->callee)
    cost += kOpCost * distance_of(inner_ops(mapping_.graph(0), a), inner_ops(mapping_.graph(1), b));
  // Along a run of reshapes, only the shapes tell which is which, whether or not the files declare them.
  if (is_in_run_of_reshapes(mapping_, 0, a, cost > 0) || is_in_run_of_reshapes(mapping_, 1, b, cost > 0)) {
    const std::array types = {mapping_.graph(0).type_of(a, 0), mapping_.graph(1).type_of(b, 0)};
    if (types[0] != nullptr && types[1] != nullptr && !shapes_fit(*types[0], *types[1])) cost += kDetailCost;
  }
  if (is_odd(0, a, b) || is_odd(1, b, a)) cost += kOddCost;
  const int differing = count_differing_operands(a, b);
  // Its value then depends on other inputs or weights too.
  if (differing > 0 && ancestries_[0][a] != ancestries_[1][b]) cost += kDetailCost;
  return cost + kOperandCost * std::min(differing, kMostCharged);
}

int CostModel::cost_of(Side side, uint32_t node) const {
  if (const uint32_t index = mapping_.match_of(side, node); index != kNone) {
    const Match& match = mapping_.matches()[index];
    return match.is_pair() ? cost_of_pair(match.nodes[0][0], match.nodes[1][0]) : kOpCost;
  }
  if (mapping_.graph(side)[node].is_stored) return 0;
  return kOpCost + (is_odd(side, node, kNone) ? kOddCost : 0);
}

int CostModel::cost_of_freeing(Side side, uint32_t node) const {
  const Graph& graph = mapping_.graph(side);
  const auto has_free_compute = [&](std::span<const Edge> edges) {
    return std::ranges::any_of(edges.first(std::min(edges.size(), kMostOperands)), [&](const Edge& edge) {
      return mapping_.is_free(side, edge.node) && computes(graph[edge.node]);
    });
  };
  const bool is_alone =
      computes(graph[node]) && !has_free_compute(graph.inputs(node)) && !has_free_compute(graph.users(node));
  return is_alone ? kChangeCost : 0;
}

int CostModel::total() const {
  int total = 0;
  for (Side side : {0, 1}) {
    for (uint32_t node : mapping_.graph(side).order()) {
      const uint32_t match = mapping_.match_of(side, node);
      if (side == 0 || match == kNone || !mapping_.matches()[match].is_pair()) total += cost_of(side, node);
      if (match == kNone && mapping_.twin_of(side, node) == kNone) total += cost_of_freeing(side, node);
    }
  }
  return total;
}

}  // namespace irscope::diff
