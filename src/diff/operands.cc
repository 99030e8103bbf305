#include "diff/operands.h"

#include <algorithm>

#include "base/hash.h"
#include "diff/equality.h"

namespace irscope::diff {
namespace {

/// An operand is followed through at most this many free ops.
constexpr size_t kMaxLookedThrough = 256;
/// Operands are compared in all pairs if there are at most this many pairs.
constexpr size_t kMaxUnordered = 64;
constexpr int kMaxCastRun = 4;

std::vector<const Edge*> entering(const Mapping& mapping, uint32_t match, Side side) {
  std::vector<const Edge*> edges;
  const bool is_pair = mapping.matches()[match].is_pair();
  for (uint32_t node : mapping.matches()[match].nodes[side]) {
    for (const Edge& edge : mapping.graph(side).inputs(node)) {
      if (!edge.is_control() && (is_pair || mapping.match_of(side, edge.node) != match))
        edges.push_back(&edge);
    }
  }
  return edges;
}

std::vector<OperandPair> by_position(const std::vector<const Edge*>& as, const std::vector<const Edge*>& bs) {
  std::vector<OperandPair> pairs;
  for (size_t i = 0, j = 0; i < as.size() || j < bs.size();) {
    const uint32_t position =
        std::min(i < as.size() ? as[i]->position : kNone, j < bs.size() ? bs[j]->position : kNone);
    const Edge* a = i < as.size() && as[i]->position == position ? as[i++] : nullptr;
    pairs.push_back({a, j < bs.size() && bs[j]->position == position ? bs[j++] : nullptr});
  }
  return pairs;
}

/// Moves into `pairs` the operands whose producers are matched with each other.
void take_identical(const Mapping& mapping, std::array<std::vector<const Edge*>, 2>& edges,
                    std::vector<OperandPair>& pairs) {
  const auto key = [&](Side side, const Edge* edge) {
    return std::pair(mapping.identity(side, edge->node), edge->port);
  };
  for (Side side : {0, 1}) {
    if (edges[side].size() < 2) continue;
    std::vector<std::pair<std::pair<uint32_t, uint32_t>, const Edge*>> keyed;
    for (const Edge* edge : edges[side]) keyed.emplace_back(key(side, edge), edge);
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, edges[side].begin(), [](const auto& entry) { return entry.second; });
  }
  for (size_t i = 0, j = 0; i < edges[0].size() && j < edges[1].size();) {
    const auto a = key(0, edges[0][i]);
    const auto b = key(1, edges[1][j]);
    if (a == b && a.first != kNone)
      pairs.push_back({std::exchange(edges[0][i], nullptr), std::exchange(edges[1][j], nullptr)});
    i += a <= b ? 1 : 0;
    j += b <= a ? 1 : 0;
  }
  for (std::vector<const Edge*>& list : edges) {
    std::erase(list, nullptr);
    std::ranges::sort(list);
  }
}

/// Returns the nodes that an operand comes from, looking through ops that only its own graph has. Each is
/// given as its match, and a literal as a hash of its contents.
std::vector<uint64_t> sources_of(const Mapping& mapping, Side side, const Edge& edge) {
  const Graph& graph = mapping.graph(side);
  std::vector<uint64_t> sources;
  std::vector<const Edge*> queue = {&edge};
  for (size_t i = 0; i < queue.size(); ++i) {
    const uint32_t node = queue[i]->node;
    const uint32_t match = mapping.identity(side, node);
    if (match != kNone)
      sources.push_back(mix(match, mapping.matches()[match].is_pair() ? queue[i]->port : 0));
    if (graph[node].is_literal) sources.push_back(contents_hash(graph[node].value->data));
    if (match != kNone && !mapping.is_free(side, node)) continue;

    for (const Edge& input : graph.inputs(node)) {
      const auto is_seen = [&](const Edge* seen) {
        return seen->node == input.node && seen->port == input.port;
      };
      if (queue.size() < kMaxLookedThrough && std::ranges::none_of(queue, is_seen)) queue.push_back(&input);
    }
  }
  return sources;
}

bool share_a_source(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

/// Moves into `pairs` first the operands that have a source in common, and then those that are both stored or
/// both not.
void take_related(const Mapping& mapping, std::array<std::vector<const Edge*>, 2>& edges,
                  std::vector<OperandPair>& pairs) {
  if (edges[0].size() * edges[1].size() > kMaxUnordered || edges[0].size() + edges[1].size() <= 2) return;
  for (bool by_source : {true, false}) {
    for (const Edge*& a : edges[0]) {
      for (const Edge*& b : edges[1]) {
        if (a == nullptr || b == nullptr) continue;
        const bool fits = by_source
                              ? share_a_source(sources_of(mapping, 0, *a), sources_of(mapping, 1, *b))
                              : mapping.graph(0)[a->node].is_stored == mapping.graph(1)[b->node].is_stored;
        if (fits) pairs.push_back({std::exchange(a, nullptr), std::exchange(b, nullptr)});
      }
    }
  }
  for (std::vector<const Edge*>& list : edges) std::erase(list, nullptr);
}

}  // namespace

std::vector<OperandPair> line_up_operands(const Mapping& mapping, uint32_t index) {
  const Match& match = mapping.matches()[index];
  std::array edges = {entering(mapping, index, 0), entering(mapping, index, 1)};
  if (match.is_pair() && !(mapping.graph(0)[match.nodes[0][0]].is_commutative &&
                           mapping.graph(1)[match.nodes[1][0]].is_commutative)) {
    return by_position(edges[0], edges[1]);
  }
  std::vector<OperandPair> pairs;
  take_identical(mapping, edges, pairs);
  take_related(mapping, edges, pairs);
  for (size_t i = 0; i < std::max(edges[0].size(), edges[1].size()); ++i) {
    pairs.push_back(
        {i < edges[0].size() ? edges[0][i] : nullptr, i < edges[1].size() ? edges[1][i] : nullptr});
  }
  return pairs;
}

std::vector<uint32_t> matches_beside_free_ops(const Mapping& mapping) {
  std::vector<uint32_t> found;
  for (Side side : {0, 1}) {
    const Graph& graph = mapping.graph(side);
    for (uint32_t node = 0; node < graph.module().ops().size(); ++node) {
      if (!mapping.is_free(side, node)) continue;
      for (const std::span<const Edge> edges : {graph.inputs(node), graph.users(node)}) {
        for (const Edge& edge : edges) {
          if (!mapping.is_free(side, edge.node)) found.push_back(mapping.match_of(side, edge.node));
        }
      }
    }
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

uint32_t skip_free_casts(const Mapping& mapping, Side side, uint32_t node) {
  const Graph& graph = mapping.graph(side);
  for (int step = 0; step < kMaxCastRun && mapping.is_free(side, node) && graph[node].is_cast_or_identity &&
                     !graph.inputs(node).empty();
       ++step)
    node = graph.inputs(node)[0].node;
  return node;
}

}  // namespace irscope::diff
