// A body of scalars, such as a reducer, says nothing about where it stands, and many are alike. So its ops
// are matched only through the op that owns it.

#include "diff/keyed.h"
#include "diff/matchers.h"

namespace irscope::diff {
namespace {

/// Lists the nodes of a region: the ops of each block, each after the arguments and constants that it reads.
std::vector<uint32_t> nodes_in(const Graph& graph, ir::RegionId region) {
  std::vector<uint32_t> nodes;
  for (ir::BlockId block : graph.module()[region].blocks) {
    for (ir::OpId op : graph.module()[block].ops) {
      for (const Edge& edge : graph.inputs(op.index)) {
        const Node& operand = graph[edge.node];
        if (operand.is_stored || (operand.kind == Node::Kind::Leaf && operand.value->block == block))
          nodes.push_back(edge.node);
      }
      if (graph[op.index].kind == Node::Kind::Op) nodes.push_back(op.index);
    }
  }
  return nodes;
}

/// Pairs the nodes that look the same, by ever weaker hashes.
void pair_nodes(Mapping& mapping, const std::array<std::vector<uint32_t>, 2>& nodes) {
  for (uint64_t Feature::* hash :
       {&Feature::neighbourhood_hash, &Feature::ancestors_hash, &Feature::descendants_hash,
        &Feature::exact_hash, static_cast<uint64_t Feature::*>(nullptr)}) {
    std::array<std::vector<Keyed>, 2> lists;
    for (Side side : {0, 1}) {
      const Graph& graph = mapping.graph(side);
      for (uint32_t node : nodes[side]) {
        if (mapping.is_free(side, node))
          lists[side].push_back(
              {mix(graph[node].type, hash != nullptr ? graph.features()[node].*hash : 0), node});
      }
    }
    each_shared_key(lists, [&](auto as, auto bs) {
      for (size_t i = 0; i < std::min(as.size(), bs.size()); ++i)
        mapping.pair(as[i].node, bs[i].node, Reason::Structure);
    });
  }
}

}  // namespace

void match_scalar_bodies(Mapping& mapping) {
  if (mapping.graph(0).module().regions().size() == 1) return;
  for (size_t index = 0; index < mapping.matches().size(); ++index) {
    const Match& match = mapping.matches()[index];
    if (!match.is_pair()) continue;
    const std::array ops = {mapping.graph(0)[match.nodes[0][0]].op, mapping.graph(1)[match.nodes[1][0]].op};
    if (ops[0] == nullptr || ops[1] == nullptr || ops[0]->operands.empty()) continue;
    for (size_t i = 0; i < std::min(ops[0]->regions.size(), ops[1]->regions.size()); ++i) {
      if (!mapping.graph(0).module().dialect().runs_regions(*ops[0]))
        pair_nodes(mapping, {nodes_in(mapping.graph(0), ops[0]->regions[i]),
                             nodes_in(mapping.graph(1), ops[1]->regions[i])});
    }
  }
}

}  // namespace irscope::diff
