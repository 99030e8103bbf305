#include <algorithm>
#include <unordered_map>

#include "base/hash.h"
#include "diff/cost.h"
#include "diff/matchers.h"
#include "diff/operands.h"
#include "diff/work.h"

namespace irscope::diff {
namespace {

/// A name is evidence, so a mapping pays as much to overrule one as for an operand that comes from elsewhere.
int cost_of_overruled_names(const Mapping& mapping, const Mapping& nameless) {
  const auto is_overruled = [&](const Match& match) {
    if (!match.is_pair() || match.reason != Reason::Name) return false;
    const uint32_t index = nameless.match_of(0, match.nodes[0][0]);
    return index == kNone || index != nameless.match_of(1, match.nodes[1][0]);
  };
  return kOperandCost * static_cast<int>(std::ranges::count_if(mapping.matches(), is_overruled));
}

/// Returns whether a pair that was matched by name differs in its operands or in what it computes.
bool has_doubtful_name(const Mapping& mapping) {
  for (uint32_t index = 0; index < mapping.matches().size(); ++index) {
    const Match& match = mapping.matches()[index];
    if (!match.is_pair() || match.reason != Reason::Name) continue;
    const Feature& a = mapping.graph(0).features()[match.nodes[0][0]];
    const Feature& b = mapping.graph(1).features()[match.nodes[1][0]];
    if (a.semantic_hash != b.semantic_hash || a.contents_hash != b.contents_hash) return true;
    for (const OperandPair& pair : line_up_operands(mapping, index)) {
      if (pair[0] == nullptr || pair[1] == nullptr) continue;
      const uint32_t x = mapping.match_of(0, pair[0]->node);
      const uint32_t y = mapping.match_of(1, pair[1]->node);
      if (x != y && x != kNone && y != kNone) return true;
    }
  }
  return false;
}

/// Returns whether every node is paired, and every edge keeps its position.
bool is_isomorphism(const Mapping& mapping) {
  const size_t count = mapping.matches().size();
  if (count != mapping.graph(0).order().size() || count != mapping.graph(1).order().size()) return false;
  return std::ranges::all_of(mapping.matches(), [&](const Match& match) {
    return match.is_pair() &&
           std::ranges::equal(mapping.graph(0).inputs(match.nodes[0][0]),
                              mapping.graph(1).inputs(match.nodes[1][0]), [&](const Edge& a, const Edge& b) {
                                return mapping.match_of(0, a.node) == mapping.match_of(1, b.node);
                              });
  });
}

/// Returns whether the mapping renames weights without contents in a cycle, as a to b and b to a. Only their
/// names tell such weights apart. An exporter that numbers its weights may shift their names, but that closes
/// no cycle.
bool exchanges_weights(const Mapping& mapping) {
  std::unordered_map<Str, Str> renamed;
  for (const Match& match : mapping.matches()) {
    if (!match.is_pair()) continue;
    const Node& a = mapping.graph(0)[match.nodes[0][0]];
    const Node& b = mapping.graph(1)[match.nodes[1][0]];
    if (a.is_unseen() && !a.name.empty() && !b.name.empty() && a.name != b.name) renamed[a.name] = b.name;
  }
  while (!renamed.empty()) {
    const Str first = renamed.begin()->first;
    Str name = first;
    for (auto next = renamed.find(name); next != renamed.end(); next = renamed.find(name)) {
      name = next->second;
      renamed.erase(next);
    }
    if (name == first) return true;
  }
  return false;
}

/// Pairs the ops that names leave free. Returns the ancestries by which it judged them.
Ancestries pair_by_structure(Mapping& mapping) {
  match_inputs(mapping);
  match_weights(mapping);
  match_uncalled_functions(mapping, Likeness::Exact);
  match_ends(mapping);
  Ancestries ancestries = ancestries_of(mapping, Landmarks::Leaves);
  match_structure(mapping, ancestries);
  match_uncalled_functions(mapping, Likeness::Types);
  find_twins(mapping);
  repair(mapping, ancestries);
  return ancestries;
}

/// Runs the cascade of matchers. Names are usually the best evidence, but an exporter that numbers its ops
/// gives one op's name to another when any is added. So if pairs made by name disagree, a mapping without
/// names is tried too.
Mapping match_in_order(const Graph& a, const Graph& b) {
  Mapping mapping(a, b);
  match_origins(mapping);
  match_kernels(mapping);
  match_binding_names(mapping);
  Mapping nameless = mapping;
  match_names(mapping);
  if (is_isomorphism(mapping)) return mapping;
  match_joined_names(mapping);
  const bool has_names = mapping.matches().size() > nameless.matches().size();
  const Ancestries ancestries = pair_by_structure(mapping);
  if (has_names && has_doubtful_name(mapping)) {
    const Ancestries others = pair_by_structure(nameless);
    if (CostModel(nameless, others).total() + cost_of_overruled_names(mapping, nameless) <
            CostModel(mapping, ancestries).total() &&
        !exchanges_weights(nameless))
      mapping = std::move(nameless);
  }
  match_scalar_bodies(mapping);
  find_twins(mapping);
  match_absorbed(mapping);
  match_static_operands(mapping);
  match_rewrites(mapping);
  match_absorbed(mapping);
  match_scalar_bodies(mapping);
  return mapping;
}

/// Where many ops on both sides have no partner, one tie that fell the wrong way can spoil a long stretch.
/// The search is then run again with the sides exchanged, unless the graphs are too large for that to be
/// quick.
bool deserves_second_try(const Mapping& mapping) {
  constexpr size_t kManyUnpaired = 24;
  constexpr size_t kLargestRetried = 5'000;
  return std::ranges::all_of(std::array<Side, 2>{0, 1}, [&](Side side) {
    const Graph& graph = mapping.graph(side);
    const auto is_unpaired = [&](uint32_t node) {
      const uint32_t match = mapping.match_of(side, node);
      return computes(graph[node]) && (match == kNone || !mapping.matches()[match].is_pair());
    };
    return graph.size() <= kLargestRetried &&
           static_cast<size_t>(std::ranges::count_if(graph.order(), is_unpaired)) >= kManyUnpaired;
  });
}

uint64_t fingerprint_of(const Graph& graph) {
  uint64_t hash = graph.module().source().size();
  for (uint32_t node = 0; node < graph.size(); ++node) {
    hash = mix(mix(hash, graph[node].type), graph[node].name.hash());
    for (const Edge& edge : graph.inputs(node)) hash = mix(hash, edge.node);
    if (graph[node].op != nullptr) hash = mix(hash, graph[node].op->offset);
  }
  return hash;
}

}  // namespace

Mapping match(const Graph& a, const Graph& b) {
  const auto run = [&](bool is_swapped) {
    Mapping mapping = is_swapped ? match_in_order(b, a) : match_in_order(a, b);
    if (is_swapped) mapping.swap_sides();
    return mapping;
  };
  // Ties are broken by side, so the graphs are put in a canonical order to make the result symmetric.
  const bool is_swapped = fingerprint_of(a) > fingerprint_of(b);
  Mapping first = run(is_swapped);
  if (!deserves_second_try(first)) return first;
  Mapping second = run(!is_swapped);
  const auto cost_of = [&](Mapping mapping) {
    if (is_swapped) mapping.swap_sides();
    const Ancestries ancestries = ancestries_of(mapping, Landmarks::Leaves);
    CostModel costs(mapping, ancestries);
    costs.take_vote();
    return costs.total();
  };
  return cost_of(second) < cost_of(first) ? second : first;
}

}  // namespace irscope::diff
