#include "diff/likeness.h"

#include <algorithm>

#include "diff/operands.h"

namespace irscope::diff {
namespace {

/// Only this many operands or users of a node are weighed, so that a hub costs no more than another node.
constexpr size_t kMaxWeighed = 16;
constexpr int kMaxThinDepth = 2;

/// Matched neighbours: the place of each on the node, and its match.
struct Neighbours {
  std::array<std::pair<uint32_t, uint32_t>, kMaxWeighed> items;
  size_t count = 0;

  void add(uint32_t place, uint32_t match) {
    if (count < items.size()) items[count++] = {place, match};
  }
  std::span<const std::pair<uint32_t, uint32_t>> all() const { return {items.data(), count}; }
};

Neighbours matched_operands(const Mapping& mapping, Side side, uint32_t node) {
  const Graph& graph = mapping.graph(side);
  Neighbours found;
  for (const Edge& edge : graph.inputs(node).first(std::min(graph.inputs(node).size(), kMaxWeighed))) {
    const uint32_t source = past_free_thin_ops(mapping, side, edge.node);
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
    } else if (graph[edge.node].is_thin && depth < kMaxThinDepth) {
      add_matched_users(mapping, side, edge.node, depth + 1, found);
    }
  }
}

bool has_better_user(const Mapping& mapping, Side side, uint32_t node, const Feature& other) {
  const Graph& graph = mapping.graph(side);
  if (graph.features()[node].below[0] == other.below[0] || graph.users(node).size() > kMaxWeighed)
    return false;
  return std::ranges::any_of(graph.users(node), [&](const Edge& edge) {
    const Feature& user = graph.features()[edge.node];
    return mapping.is_free(side, edge.node) && user.label == other.label && user.below[0] == other.below[0];
  });
}

/// The op that owns the node's body; kNone in the main graph or a function.
uint32_t owner_of(const Graph& graph, uint32_t node) {
  return graph[node].op != nullptr ? graph.module()[graph.body_of(node)].owner.index : kNone;
}

/// Whether the two lie in the bodies of ops that are matched with others.
bool have_other_owners(const Mapping& mapping, uint32_t a, uint32_t b) {
  const uint32_t x = owner_of(mapping.graph(0), a);
  const uint32_t y = owner_of(mapping.graph(1), b);
  return x != kNone && y != kNone && !mapping.is_free(0, x) && !mapping.is_free(1, y) &&
         mapping.match_of(0, x) != mapping.match_of(1, y);
}

/// Whether the first matched op in a body of `a` went into a body of `b`; nothing if there is no such op.
std::optional<bool> share_a_body(const Mapping& mapping, uint32_t a, uint32_t b) {
  const ir::Module& module = mapping.graph(0).module();
  const ir::Op* op = mapping.graph(0)[a].op;
  for (ir::RegionId region : op != nullptr ? op->regions : std::span<const ir::RegionId>()) {
    if (module[region].blocks.empty()) continue;
    const std::span<const ir::OpId> ops = module[module[region].blocks[0]].ops;
    for (ir::OpId inner : ops.last(std::min(ops.size(), kMaxWeighed))) {
      const uint32_t match = mapping.match_of(0, inner.index);
      if (match == kNone || !mapping.matches()[match].is_pair() || mapping.graph(0)[inner.index].is_stored)
        continue;
      return owner_of(mapping.graph(1), mapping.matches()[match].nodes[1][0]) == b;
    }
  }
  return std::nullopt;
}

int depth_alike(const std::array<uint64_t, Feature::kRadii>& a,
                const std::array<uint64_t, Feature::kRadii>& b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace

int Likeness::score() const {
  return 14 * std::min(agreements, 4) - 12 * std::min(conflicts, 4) + 6 * (above + below) +
         (same_meaning ? 10 : 0) + (same_label ? 12 : 0) + (same_exact ? 4 : 0) + (same_colour ? 40 : 0);
}

Likeness likeness_of(const Mapping& mapping, uint32_t a, uint32_t b) {
  const Feature& x = mapping.graph(0).features()[a];
  const Feature& y = mapping.graph(1).features()[b];
  Likeness likeness = {.above = depth_alike(x.above, y.above) + (x.from_inputs == y.from_inputs ? 1 : 0),
                       .below = depth_alike(x.below, y.below) + (x.from_outputs == y.from_outputs ? 1 : 0),
                       .is_outdone = has_better_user(mapping, 0, a, y) || has_better_user(mapping, 1, b, x),
                       .same_meaning = x.meaning == y.meaning,
                       .same_label = x.label == y.label,
                       .same_exact = x.exact == y.exact,
                       .same_colour = x.colour == y.colour};
  const auto shared = [](const Neighbours& some, const Neighbours& others) {
    return static_cast<int>(std::ranges::count_if(
        some.all(), [&](auto it) { return std::ranges::find(others.all(), it) != others.all().end(); }));
  };
  const std::array operands = {matched_operands(mapping, 0, a), matched_operands(mapping, 1, b)};
  likeness.agreements = std::min(shared(operands[0], operands[1]), shared(operands[1], operands[0]));
  likeness.conflicts = static_cast<int>(std::min(operands[0].count, operands[1].count)) - likeness.agreements;
  std::array<Neighbours, 2> users;
  add_matched_users(mapping, 0, a, 0, users[0]);
  add_matched_users(mapping, 1, b, 0, users[1]);
  const int shared_users = std::min(shared(users[0], users[1]), shared(users[1], users[0]));
  likeness.agreements += shared_users;
  likeness.has_lost_users = shared_users == 0 && users[0].count + users[1].count > 0;
  if (shared_users == 0 && users[0].count > 0 && users[1].count > 0 &&
      std::max(users[0].count, users[1].count) < kMaxWeighed)
    ++likeness.conflicts;
  if (have_other_owners(mapping, a, b)) ++likeness.conflicts;
  if (const std::optional<bool> is_shared = share_a_body(mapping, a, b))
    ++(*is_shared ? likeness.agreements : likeness.conflicts);
  return likeness;
}

}  // namespace irscope::diff
