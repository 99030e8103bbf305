#include "diff/similarity.h"

#include <algorithm>

#include "diff/cost.h"
#include "diff/operands.h"

namespace irscope::diff {
namespace {

/// Only this many operands or users of a node are weighed, so that a hub costs no more than another node.
constexpr size_t kMaxWeighed = 16;
/// Only this many of them count, so that a hub does not outbid every other pair.
constexpr int kMostCounted = 4;
constexpr int kMaxCastDepth = 2;

/// A node's matched neighbours. Each is an operand position and the index of the neighbour's match.
struct Neighbours {
  std::array<std::pair<uint32_t, uint32_t>, kMaxWeighed> items;
  size_t count = 0;

  void add(uint32_t position, uint32_t match) {
    if (count < items.size()) items[count++] = {position, match};
  }
  std::span<const std::pair<uint32_t, uint32_t>> all() const { return {items.data(), count}; }
};

Neighbours matched_operands(const Mapping& mapping, Side side, uint32_t node) {
  const Graph& graph = mapping.graph(side);
  Neighbours found;
  for (const Edge& edge : graph.inputs(node).first(std::min(graph.inputs(node).size(), kMaxWeighed))) {
    const uint32_t source = skip_free_casts(mapping, side, edge.node);
    if (!mapping.is_free(side, source) && !graph[source].is_literal) {
      found.add(graph[node].is_commutative ? 0 : edge.position, mapping.match_of(side, source));
    }
  }
  return found;
}

void add_matched_users(const Mapping& mapping, Side side, uint32_t node, int depth, Neighbours& found) {
  const Graph& graph = mapping.graph(side);
  for (const Edge& edge : graph.users(node).first(std::min(graph.users(node).size(), kMaxWeighed))) {
    const uint32_t match = mapping.match_of(side, edge.node);
    if (match != kNone) {
      found.add(graph[edge.node].is_commutative || !mapping.matches()[match].is_pair() ? 0 : edge.position,
                match);
    } else if (graph[edge.node].is_cast_or_identity && depth < kMaxCastDepth) {
      add_matched_users(mapping, side, edge.node, depth + 1, found);
    }
  }
}

int common_depth(const std::array<uint64_t, Feature::kRadii>& a,
                 const std::array<uint64_t, Feature::kRadii>& b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace

/// A step of equal surroundings promises one more pair. Equal neighbourhoods promise as many steps again.
int Similarity::score() const {
  constexpr int kAllSteps = 2 * (Feature::kRadii + 1);
  const int steps = upstream + downstream + (same_neighbourhood ? kAllSteps : 0);
  return kOperandCost * (std::min(agreements, kMostCounted) - std::min(conflicts, kMostCounted) +
                         (same_op_and_literals ? 1 : 0)) +
         kDetailCost * ((same_semantics ? 1 : 0) + (same_exact ? 1 : 0)) + kOpCost * steps;
}

Similarity similarity_of(const Mapping& mapping, uint32_t a, uint32_t b) {
  const Feature& x = mapping.graph(0).features()[a];
  const Feature& y = mapping.graph(1).features()[b];
  Similarity similarity = {
      .upstream = common_depth(x.upstream, y.upstream) + (x.ancestors_hash == y.ancestors_hash ? 1 : 0),
      .downstream =
          common_depth(x.downstream, y.downstream) + (x.descendants_hash == y.descendants_hash ? 1 : 0),
      .same_semantics = x.semantic_hash == y.semantic_hash,
      .same_op_and_literals = x.op_and_literals_hash == y.op_and_literals_hash,
      .same_exact = x.exact_hash == y.exact_hash,
      .same_neighbourhood = x.neighbourhood_hash == y.neighbourhood_hash};
  const auto shared = [](const Neighbours& some, const Neighbours& others) {
    return static_cast<int>(std::ranges::count_if(some.all(), [&](auto neighbour) {
      return std::ranges::find(others.all(), neighbour) != others.all().end();
    }));
  };
  const std::array operands = {matched_operands(mapping, 0, a), matched_operands(mapping, 1, b)};
  similarity.agreements = std::min(shared(operands[0], operands[1]), shared(operands[1], operands[0]));
  similarity.conflicts =
      static_cast<int>(std::min(operands[0].count, operands[1].count)) - similarity.agreements;
  std::array<Neighbours, 2> users;
  add_matched_users(mapping, 0, a, 0, users[0]);
  add_matched_users(mapping, 1, b, 0, users[1]);
  const int shared_users = std::min(shared(users[0], users[1]), shared(users[1], users[0]));
  similarity.agreements += shared_users;
  similarity.has_lost_users = shared_users == 0 && users[0].count + users[1].count > 0;
  if (shared_users == 0 && users[0].count > 0 && users[1].count > 0 &&
      std::max(users[0].count, users[1].count) < kMaxWeighed)
    ++similarity.conflicts;
  return similarity;
}

}  // namespace irscope::diff
