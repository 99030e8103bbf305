// Matchers that pair nodes by a key that is unique on both sides.

#include <cctype>

#include "base/hash.h"
#include "diff/keyed.h"
#include "diff/matchers.h"

namespace irscope::diff {
namespace {

template <class Key>
void pair_unique(Mapping& mapping, Reason reason, Key key) {
  auto lists =
      free_nodes_by(mapping, [&](Side side, uint32_t node) { return key(mapping.graph(side), node); });
  each_shared_key(lists, [&](auto as, auto bs) {
    if (as.size() == 1 && bs.size() == 1) mapping.pair(as[0].node, bs[0].node, reason);
  });
}

}  // namespace

void match_names(Mapping& mapping) {
  pair_unique(mapping, Reason::Name, [](const Graph& graph, uint32_t node) {
    return graph[node].name.empty() ? 0 : mix(graph[node].name.hash(), graph[node].type);
  });
}

void match_binding_names(Mapping& mapping) {
  std::array<uint64_t, 2> unseen = {};
  for (Side side : {0, 1}) {
    for (uint32_t node = 0; node < mapping.graph(side).size(); ++node)
      unseen[side] += mapping.graph(side)[node].is_unseen() ? mapping.graph(side)[node].name.hash() : 0;
  }
  pair_unique(mapping, Reason::Name, [&](const Graph& graph, uint32_t index) {
    const Node& node = graph[index];
    const bool is_input = node.kind != Node::Kind::Output && node.value != nullptr &&
                          node.value->role == ir::ValueRole::Input && graph.inputs(index).empty();
    const bool is_numbered =
        !node.name.empty() && std::isdigit(static_cast<unsigned char>(node.name.view().back())) != 0;
    const bool is_binding = is_input || (node.is_unseen() && (unseen[0] == unseen[1] || !is_numbered));
    return is_binding && !node.name.empty() ? mix(node.name.hash(), node.type) : 0;
  });
}

void match_inputs(Mapping& mapping) {
  std::array<std::vector<uint32_t>, 2> inputs;
  for (Side side : {0, 1}) {
    const Graph& graph = mapping.graph(side);
    for (uint32_t node = 0; node < graph.size(); ++node) {
      const bool is_input = graph[node].kind != Node::Kind::Output && graph[node].value != nullptr &&
                            graph[node].value->role == ir::ValueRole::Input;
      if (is_input && graph.inputs(node).empty()) inputs[side].push_back(node);
    }
  }
  const auto are_alike = [&](uint32_t a, uint32_t b) {
    const Node& x = mapping.graph(0)[a];
    const Node& y = mapping.graph(1)[b];
    // The order of ops in the file means nothing, unless they say which argument they are.
    const bool is_positional =
        x.op == nullptr || inputs[0].size() == 1 || mapping.graph(0).features()[a].semantic_hash != x.type;
    return is_positional && x.type == y.type && mapping.match_of(0, a) == mapping.match_of(1, b) &&
           mapping.graph(0).features()[a].local_hash == mapping.graph(1).features()[b].local_hash;
  };
  if (!std::ranges::equal(inputs[0], inputs[1], are_alike)) return;
  for (size_t i = 0; i < inputs[0].size(); ++i) {
    if (mapping.is_free(0, inputs[0][i])) mapping.pair(inputs[0][i], inputs[1][i], Reason::Structure);
  }
}

void match_weights(Mapping& mapping) {
  pair_unique(mapping, Reason::Weight, [](const Graph& graph, uint32_t node) {
    const uint64_t hash = graph[node].is_literal ? 0 : graph.features()[node].contents_hash;
    return hash == 0 ? 0 : mix(hash, graph[node].type);
  });
}

}  // namespace irscope::diff
