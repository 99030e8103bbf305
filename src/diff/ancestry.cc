#include "diff/ancestry.h"

#include <algorithm>

namespace irscope::diff {
namespace {

constexpr uint32_t kRemembered = 64;

bool is_data(const Edge& edge) { return !edge.is_back && !edge.is_control(); }

/// Gives each node the latest step at which it could run, so that a weight comes just before its first user.
std::vector<uint32_t> latest_steps(const Graph& graph) {
  std::vector<uint32_t> steps(graph.size());
  for (uint32_t node : graph.order()) {
    for (const Edge& edge : graph.inputs(node)) {
      if (is_data(edge) && !graph[node].is_static) steps[node] = std::max(steps[node], steps[edge.node] + 1);
    }
  }
  for (size_t i = graph.order().size(); i-- > 0;) {
    const uint32_t node = graph.order()[i];
    uint32_t first_use = kNone;
    for (const Edge& edge : graph.users(node)) {
      if (is_data(edge) && !graph[edge.node].is(ir::OpKind::ShapeOf))
        first_use = std::min(first_use, steps[edge.node]);
    }
    if (first_use == kNone) continue;
    // Arithmetic on a weight takes no step, since only one of two graphs may spell it out.
    const auto is_data_user = [&](const Edge& edge) { return !graph[edge.node].is_static; };
    const bool takes_step = !graph[node].is_static || std::ranges::any_of(graph.users(node), is_data_user);
    steps[node] = std::max(steps[node], first_use - (takes_step && first_use > 0 ? 1 : 0));
  }
  return steps;
}

/// Marks the inputs of indices, such as masks and positions, and what is computed from those alone. Fusions
/// hand them on by other ways, so they say little about where a value stands.
std::vector<bool> side_inputs(const Graph& graph) {
  std::vector<bool> is_side_input(graph.size());
  for (uint32_t node : graph.order()) {
    const Node& own = graph[node];
    const std::span<const Edge> inputs = graph.inputs(node);
    const bool is_index = own.value != nullptr && own.value->type != nullptr &&
                          ir::is_among(own.value->type->dtype, "int64 int32 bool");
    if (inputs.empty()) {
      is_side_input[node] = is_index || own.is_literal || own.is(ir::OpKind::Generate);
    } else {
      is_side_input[node] = own.is(ir::OpKind::ShapeOf) || std::ranges::all_of(inputs, [&](const Edge& edge) {
                              return is_side_input[edge.node];
                            });
    }
  }
  // In a graph that has nothing else, they are all that there is to go by.
  const auto is_other_input = [&](uint32_t node) {
    return graph.inputs(node).empty() && !is_side_input[node];
  };
  if (std::ranges::none_of(graph.order(), is_other_input)) is_side_input.assign(graph.size(), false);
  return is_side_input;
}

/// Returns each match's number as a landmark, or 0.
std::vector<uint32_t> landmark_numbers(const Mapping& mapping, Landmarks landmarks) {
  const Graph& graph = mapping.graph(0);
  const std::vector<uint32_t> steps = latest_steps(graph);
  const std::vector<bool> is_side_input = side_inputs(graph);
  std::vector<std::pair<uint32_t, uint32_t>> ranked;
  for (uint32_t index = 0; index < mapping.matches().size(); ++index) {
    const Match& match = mapping.matches()[index];
    if (!match.has_both_sides()) continue;
    const uint32_t node = match.nodes[0].back();
    const bool is_leaf = graph.inputs(node).empty();
    // A weight counts only if its name or its contents matched it. Otherwise a pass may have recomputed it.
    const bool is_weight = graph[node].is_stored && !graph[node].is_literal && match.reason <= Reason::Weight;
    if (graph[node].is_static ? is_weight : !is_side_input[node] && (is_leaf || landmarks == Landmarks::All))
      ranked.emplace_back(steps[node], index);
  }
  std::ranges::sort(ranked);
  std::vector<uint32_t> numbers(mapping.matches().size());
  for (size_t i = 0; i < ranked.size(); ++i) numbers[ranked[i].second] = i + 1;
  return numbers;
}

Ancestry landmarks_of_both(const Ancestry& a, const Ancestry& b) {
  const uint32_t latest = std::max(a.latest, b.latest);
  const auto aligned = [&](const Ancestry& one) {
    return latest - one.latest < kRemembered ? one.recent >> (latest - one.latest) : 0;
  };
  return {latest, aligned(a) | aligned(b)};
}

Ancestry ancestry_from_operands(const Graph& graph, uint32_t node, const std::vector<Ancestry>& ancestries) {
  Ancestry ancestry;
  if (graph[node].is(ir::OpKind::ShapeOf)) return ancestry;
  const bool is_product = graph[node].is_matmul_or_conv();
  bool is_layer = false;
  uint32_t terms = 0;
  for (const Edge& edge : graph.inputs(node)) {
    if (!is_data(edge)) continue;
    ancestry = landmarks_of_both(ancestry, ancestries[edge.node]);
    if (!graph[edge.node].is_static) continue;
    is_layer |= is_product;
    if (ancestries[edge.node].latest == 0) continue;
    const ir::Type* type = graph.type_of(edge.node, edge.port);
    terms += !is_product || (type != nullptr && type->dims.size() == 1) ? 1 : 0;
  }
  for (const Edge& edge : graph.inputs(node)) {
    Ancestry next = ancestries[edge.node];
    if (!is_data(edge) || graph[edge.node].is_static || next.latest != ancestry.latest ||
        next.recent != ancestry.recent)
      continue;
    next.layers += is_layer ? 1 : 0;
    next.shared_terms = (is_layer ? 0 : next.shared_terms) + terms;
    ancestry = std::max(ancestry, next);
  }
  return ancestry;
}

}  // namespace

Ancestries ancestries_of(const Mapping& mapping, Landmarks landmarks) {
  const std::vector<uint32_t> numbers = landmark_numbers(mapping, landmarks);
  Ancestries ancestries;
  for (Side side : {0, 1}) {
    const Graph& graph = mapping.graph(side);
    ancestries[side].resize(graph.size());
    for (uint32_t node : graph.order()) {
      const uint32_t match = mapping.identity(side, node);
      const uint32_t number = match != kNone ? numbers[match] : 0;
      Ancestry& ancestry = ancestries[side][node];
      if (number != 0 && side == 1) {
        ancestry = ancestries[0][mapping.matches()[match].nodes[0].back()];
        continue;
      }
      ancestry = ancestry_from_operands(graph, node, ancestries[side]);
      if (number != 0) ancestry = landmarks_of_both(ancestry, {number, uint64_t{1} << (kRemembered - 1)});
    }
  }
  return ancestries;
}

}  // namespace irscope::diff
