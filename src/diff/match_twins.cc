#include <algorithm>
#include <unordered_map>

#include "base/hash.h"
#include "diff/matchers.h"

namespace irscope::diff {
namespace {

bool is_pure(const Node& node) {
  if (node.op == nullptr || node.is_stored || node.has_body || node.value == nullptr) return false;
  const ir::OpKind kind = node.op_kind;
  return kind != ir::OpKind::Random && kind != ir::OpKind::Effect && kind != ir::OpKind::Input &&
         kind != ir::OpKind::Output;
}

/// Does global value numbering by hashing: nodes that compute the same value get the same number. An identity
/// op is looked through.
std::vector<uint64_t> value_numbers(const Mapping& mapping, Side side) {
  const Graph& graph = mapping.graph(side);
  std::vector<uint64_t> numbers(graph.size());
  // Maps an op to a hash of the earlier uses of its memory that it must follow.
  std::unordered_map<uint32_t, uint64_t> hazard_hashes;
  for (const ir::Hazard& hazard : graph.hazards())
    hazard_hashes[hazard.second.index] += mix(1, hazard.first.index);
  for (uint32_t index : graph.order()) {
    const Node& node = graph[index];
    const Feature& feature = graph.features()[index];
    if (node.is_stored && feature.contents_hash != 0) {
      numbers[index] = mix(feature.contents_hash, node.value->type != nullptr ? node.value->type->hash : 0);
    } else if (!is_pure(node) || !graph.is_ordered(index) ||
               (graph.inputs(index).empty() && !node.is_static)) {
      numbers[index] = mix(0, index);
    } else if (node.is_cast_or_identity && node.is(ir::OpKind::Identity)) {
      numbers[index] = numbers[graph.inputs(index)[0].node];
    } else {
      numbers[index] = mix(feature.local_hash, hazard_hashes.contains(index) ? hazard_hashes[index] : 0);
      for (const Edge& edge : graph.inputs(index)) {
        numbers[index] += mix(mix(node.is_commutative ? 0 : edge.position, edge.port),
                              edge.is_back ? edge.node : numbers[edge.node]);
      }
    }
  }
  return numbers;
}

/// Two ops that compute the same have equal ancestors, unless an identity stands among those. Testing that is
/// much quicker than numbering all values.
bool may_have_twins(const Mapping& mapping, Side side, const std::vector<uint32_t>& free_nodes) {
  const Graph& graph = mapping.graph(side);
  if (free_nodes.empty()) return false;
  const Features& features = graph.features();
  FlatMap<uint64_t, bool> ancestors;
  for (uint32_t node : free_nodes) {
    if (graph[node].is(ir::OpKind::Identity) || !graph.is_ordered(node)) return true;
    ancestors.emplace(features[node].ancestors_hash, true);
  }
  for (uint32_t node = 0; node < graph.size(); ++node) {
    if (!mapping.is_free(side, node) && ancestors.contains(features[node].ancestors_hash)) return true;
  }
  return false;
}

}  // namespace

void find_twins(Mapping& mapping) {
  for (Side side : {0, 1}) {
    const Graph& graph = mapping.graph(side);
    for (uint32_t node = 0; node < graph.size(); ++node) mapping.set_twin(side, node, kNone);
    std::vector<uint32_t> free_nodes;
    std::ranges::copy_if(graph.order(), std::back_inserter(free_nodes), [&](uint32_t node) {
      return mapping.is_free(side, node) && !graph[node].is_literal;
    });
    if (!may_have_twins(mapping, side, free_nodes)) continue;
    const std::vector<uint64_t> numbers = value_numbers(mapping, side);
    const auto key = [&](uint32_t node) { return mix(numbers[node], graph[node].type); };
    // Maps the key of each free node to the first matched node that has it.
    FlatMap<uint64_t, uint32_t> twins;
    for (uint32_t node : free_nodes) twins.emplace(key(node), kNone);
    for (uint32_t node : graph.order()) {
      const auto found = mapping.is_free(side, node) ? twins.end() : twins.find(key(node));
      if (found != twins.end() && found->second == kNone) found.value() = node;
    }
    for (uint32_t node : free_nodes) {
      if (const uint32_t twin = twins[key(node)]; twin != kNone) mapping.set_twin(side, node, twin);
    }
  }
}

}  // namespace irscope::diff
