// What changed inside a fusion or another rewrite, beyond its ops. A faulty fusion must not look like a sound
// one.

#include <algorithm>

#include "diff/details.h"
#include "diff/equality.h"
#include "diff/operands.h"

namespace irscope::diff {
namespace {

/// The one product on each side, which lives on through a rewrite.
std::optional<std::array<uint32_t, 2>> heads_of(const Mapping& mapping, const Match& match) {
  std::array<uint32_t, 2> heads{};
  for (Side side : {0, 1}) {
    const auto is_product = [&](uint32_t node) { return mapping.graph(side)[node].is_product(); };
    if (std::ranges::count_if(match.nodes[side], is_product) != 1) return std::nullopt;
    heads[side] = *std::ranges::find_if(match.nodes[side], is_product);
  }
  // One that went into a shared function takes that function's arguments, which stand for no one value.
  if (mapping.graph(0).is_in_function(heads[0]) != mapping.graph(1).is_in_function(heads[1]))
    return std::nullopt;
  return heads;
}

/// The operands that come from outside the match and are not stored, since a rewrite may well recompute
/// those.
std::vector<const Edge*> data_entering(const Mapping& mapping, uint32_t match, Side side) {
  std::vector<const Edge*> edges;
  for (uint32_t node : mapping.matches()[match].nodes[side]) {
    for (const Edge& edge : mapping.graph(side).inputs(node)) {
      if (!edge.is_control() && mapping.match_of(side, edge.node) != match &&
          !mapping.graph(side)[edge.node].is_stored)
        edges.push_back(&edge);
    }
  }
  return edges;
}

}  // namespace

std::vector<Detail> Comparer::rewrite_details(uint32_t match) {
  if (const auto heads = heads_of(mapping_, mapping_.matches()[match])) compare_heads(match, *heads);
  if (std::ranges::count(details_, Aspect::Operand, &Detail::aspect) > 0) return std::exchange(details_, {});
  // Only a value that both graphs have can be missed.
  const std::array entering = {data_entering(mapping_, match, 0), data_entering(mapping_, match, 1)};
  std::array<Sources, 2> sources;
  for (Side side : {0, 1}) {
    for (const Edge* edge : entering[side])
      std::ranges::copy(sources_of(mapping_, side, *edge).keys, std::back_inserter(sources[side].keys));
  }
  std::array<const Edge*, 2> lone = {};
  for (Side side : {0, 1}) {
    for (const Edge* edge : entering[side]) {
      if (mapping_.identity(side, edge->node) != kNone &&
          !share_a_source(sources_of(mapping_, side, *edge), sources[1 - side]))
        lone[side] = edge;
    }
  }
  where_ = {"operand", kNone};
  if (lone[0] != nullptr && lone[1] != nullptr)
    add(Aspect::Operand, mapping_.graph(0).describe(lone[0]->node),
        mapping_.graph(1).describe(lone[1]->node));
  return std::exchange(details_, {});
}

/// An attribute that only one has may have moved into another, or be new with the type, so it is not told.
void Comparer::compare_heads(uint32_t match, std::array<uint32_t, 2> heads) {
  const Ops ops = {mapping_.graph(0)[heads[0]].op, mapping_.graph(1)[heads[1]].op};
  where_ = {"", kNone};
  for (const ir::Attr& attr : ops[0]->attrs) {
    const ir::Attr* other = ir::find_attr(ops[1]->attrs, attr.name());
    const bool is_meant = mapping_.graph(0).module().dialect().role(*ops[0], attr) == ir::AttrRole::Meaning;
    if (other != nullptr && is_meant && !same_value(attr, *other)) compare_attr(ops, &attr, other);
  }
  const std::span<const Edge> before = mapping_.graph(0).inputs(heads[0]);
  const std::span<const Edge> after = mapping_.graph(1).inputs(heads[1]);
  for (size_t i = 0; i < 2 && i < before.size() && i < after.size(); ++i) {
    const bool is_inner =
        mapping_.match_of(0, before[i].node) == match || mapping_.match_of(1, after[i].node) == match;
    where_ = {"operand", before[i].slot};
    if (!is_inner && !before[i].is_control() && before[i].position == after[i].position)
      compare_producers(&before[i], &after[i]);
  }
}

}  // namespace irscope::diff
