#include <algorithm>

#include "base/text.h"
#include "diff/leftovers.h"
#include "diff/matchers.h"
#include "diff/operands.h"
#include "diff/vocabulary.h"

namespace irscope::diff {
namespace {

/// Returns the chain of free ops after a node, in which each is the only user of the one before.
std::vector<uint32_t> free_tail(const Mapping& mapping, Side side, uint32_t node) {
  const Graph& graph = mapping.graph(side);
  std::vector<uint32_t> tail;
  const uint64_t type = graph[node].type;
  while (graph.users(node).size() == 1 && tail.size() < 8) {
    const Edge& edge = graph.users(node)[0];
    node = edge.node;
    if (edge.is_control() || !mapping.is_free(side, node) || mapping.twin_of(side, node) != kNone ||
        graph[node].op == nullptr || graph[node].is_matmul_or_conv() || graph[node].type == type)
      break;
    if (std::ranges::find(tail, node) != tail.end()) break;
    tail.push_back(node);
  }
  return tail;
}

/// An op can have been folded into the weights before it only if all its other operands are stored, and if
/// not all of those live on by themselves.
bool can_be_folded(const Mapping& mapping, Side side, uint32_t node) {
  const Graph& graph = mapping.graph(side);
  const auto is_data = [&](const Edge& edge) { return !edge.is_control() && !graph[edge.node].is_static; };
  const auto is_gone = [&](const Edge& edge) {
    if (!graph[edge.node].is_static) return false;
    const uint32_t match = mapping.match_of(side, edge.node);
    if (match == kNone || mapping.matches()[match].reason != Reason::Weight) return true;
    const Graph& other = mapping.graph(1 - side);
    return std::ranges::any_of(other.users(mapping.matches()[match].nodes[1 - side][0]),
                               [&](const Edge& user) { return other[user.node].is_static; });
  };
  return std::ranges::count_if(graph.inputs(node), is_data) == 1 &&
         std::ranges::any_of(graph.inputs(node), is_gone);
}

/// Returns whether `other`, the op's match, has different weights, and at least as many.
bool has_new_weights(const Mapping& mapping, Side side, uint32_t node, uint32_t other) {
  const auto weights = [&](Side of, uint32_t user) {
    std::vector<uint64_t> contents;
    for (const Edge& edge : mapping.graph(of).inputs(user)) {
      const Node& operand = mapping.graph(of)[edge.node];
      const Feature& feature = mapping.graph(of).features()[edge.node];
      if (operand.is_static)
        contents.push_back(operand.is_stored ? feature.contents_hash : feature.ancestors_hash);
    }
    return contents;
  };
  const std::vector<uint64_t> here = weights(side, node);
  const std::vector<uint64_t> there = weights(1 - side, other);
  return there.size() >= here.size() && here != there;
}

/// Returns whether the other side's op has gained an operand that `next` has on this side.
bool took_operand(const Mapping& mapping, Side side, const Match& match, uint32_t next) {
  const auto takes = [&](Side of, uint32_t user, uint32_t producer) {
    return std::ranges::any_of(mapping.graph(of).inputs(user), [&](const Edge& edge) {
      return mapping.identity(of, skip_free_casts(mapping, of, edge.node)) == producer;
    });
  };
  return std::ranges::any_of(mapping.graph(side).inputs(next), [&](const Edge& edge) {
    const uint32_t producer = mapping.identity(side, skip_free_casts(mapping, side, edge.node));
    return producer != kNone && !edge.is_control() && !mapping.graph(side)[edge.node].is_literal &&
           takes(1 - side, match.nodes[1 - side][0], producer) &&
           !takes(side, match.nodes[side][0], producer);
  });
}

/// Returns how many ops of `tail` the other side's op has absorbed. They run up to the last one that it
/// spells in an attribute, that it is named after, whose operand it took, or whose weights went into its own.
size_t absorbed_count(const Mapping& mapping, Side side, const Match& match,
                      const std::vector<uint32_t>& tail) {
  const Graph& graph = mapping.graph(side);
  const Node& before = graph[match.nodes[side][0]];
  const Node& after = mapping.graph(1 - side)[match.nodes[1 - side][0]];
  const bool is_matmul_or_conv = before.is_matmul_or_conv();
  const bool is_reweighted =
      is_matmul_or_conv && has_new_weights(mapping, side, match.nodes[side][0], match.nodes[1 - side][0]);
  size_t count = 0;
  for (size_t i = 0; i < tail.size(); ++i) {
    const Node& next = graph[tail[i]];
    const bool is_named_after =
        !next.op->name.empty() && !before.op->name.empty() && after.op->name != before.op->name &&
        contains(after.op->name, before.op->name) && contains(after.op->name, next.op->name);
    const bool is_scaling =
        next.op->kind == ir::OpKind::Normalization || next.op->kind == ir::OpKind::Elementwise;
    const std::string word = word_of(graph.module(), *next.op);
    const bool is_spelled = !next.is_cast_or_identity && spells(*after.op, word) && !spells(*before.op, word);
    if (is_spelled || is_named_after ||
        (!next.is_cast_or_identity && took_operand(mapping, side, match, tail[i])) ||
        (is_reweighted && count == i && is_scaling && can_be_folded(mapping, side, tail[i])))
      count = i + 1;
  }
  return count;
}

/// Returns the transposes and pads before a product whose attributes have changed, if its match reads past
/// them.
std::vector<uint32_t> absorbed_operands(const Mapping& mapping, Side side, const Match& match) {
  const Graph& graph = mapping.graph(side);
  const Graph& other = mapping.graph(1 - side);
  const std::array nodes = {match.nodes[side][0], match.nodes[1 - side][0]};
  std::vector<uint32_t> absorbed;
  if (!(graph[nodes[0]].is_matmul_or_conv() || graph[nodes[0]].is(ir::OpKind::Pool)) ||
      graph.features()[nodes[0]].semantic_hash == other.features()[nodes[1]].semantic_hash)
    return absorbed;
  for (size_t i = 0; i < std::min(graph.inputs(nodes[0]).size(), other.inputs(nodes[1]).size()); ++i) {
    const uint32_t operand = graph.inputs(nodes[0])[i].node;
    if (!mapping.is_free(side, operand) || !graph[operand].is(ir::OpKind::Reshape) ||
        graph.users(operand).size() != 1 || graph.inputs(operand).empty() ||
        mapping.twin_of(side, operand) != kNone)
      continue;
    const uint32_t source = mapping.identity(side, graph.inputs(operand)[0].node);
    if (source != kNone && source == mapping.identity(1 - side, other.inputs(nodes[1])[i].node))
      absorbed.push_back(operand);
  }
  return absorbed;
}

}  // namespace

void match_static_operands(Mapping& mapping) {
  for (Side side : {0, 1}) {
    const Graph& graph = mapping.graph(side);
    for (size_t i = graph.order().size(); i-- > 0;) {
      const uint32_t node = graph.order()[i];
      if (!may_be_rewritten(mapping, side, node) || !graph[node].is_static || graph.users(node).empty())
        continue;
      // A conversion of a weight is a change of its own, with a cause that `history` can name.
      if (graph[node].is_cast_or_identity && !graph[graph.users(node)[0].node].is_static) continue;
      const uint32_t index = mapping.match_of(side, graph.users(node)[0].node);
      const auto is_inside = [&](const Edge& edge) { return mapping.match_of(side, edge.node) == index; };
      if (index != kNone && mapping.matches()[index].reason == Reason::Absorbed &&
          std::ranges::all_of(graph.users(node), is_inside))
        mapping.join_first(index, side, node, Reason::Absorbed);
    }
  }
}

void match_absorbed(Mapping& mapping) {
  for (uint32_t index : matches_beside_free_ops(mapping)) {
    for (Side side : {0, 1}) {
      const Match& match = mapping.matches()[index];
      if (!match.is_pair() ||
          mapping.graph(0)[match.nodes[0][0]].type != mapping.graph(1)[match.nodes[1][0]].type ||
          mapping.graph(0)[match.nodes[0][0]].op == nullptr ||
          mapping.graph(side)[match.nodes[side][0]].is_static)
        continue;
      std::vector<uint32_t> tail = free_tail(mapping, side, match.nodes[side][0]);
      if (!tail.empty()) tail.resize(absorbed_count(mapping, side, match, tail));
      const std::vector<uint32_t> operands = absorbed_operands(mapping, side, match);
      for (uint32_t node : tail) mapping.join(index, side, node, Reason::Absorbed);
      for (uint32_t node : operands) mapping.join_first(index, side, node, Reason::Absorbed);
    }
  }
}

}  // namespace irscope::diff
