#include "diff/cuts.h"

#include <algorithm>

#include "diff/cost.h"
#include "diff/equality.h"
#include "diff/keyed.h"
#include "diff/operands.h"
#include "diff/vocabulary.h"

namespace irscope::diff {
namespace {

int mismatch_of(const ir::Type* a, const ir::Type* b) {
  if (a == nullptr || b == nullptr) return 0;
  const bool dtypes_differ = !a->dtype.empty() && !b->dtype.empty() && a->dtype != b->dtype;
  const std::array counts = {ir::element_count(ir::logical(a)), ir::element_count(ir::logical(b))};
  return (dtypes_differ ? 1 : 0) + (shapes_fit(*ir::logical(a), *ir::logical(b)) ? 0 : 1) +
         (counts[0] && counts[1] && counts[0] != counts[1] ? 1 : 0);
}

}  // namespace

Cuts::Cuts(const Mapping& mapping) : mapping_(mapping), ancestries_(ancestries_of(mapping, Landmarks::All)) {
  for (uint32_t match : matches_beside_free_ops(mapping)) cut_at_operands(match);
  cut_at_names();
}

const Ancestry& Cuts::ancestry(Side side, Port value) const {
  const Node& node = graph(side)[value.node];
  const std::span<const Edge> inputs = graph(side).inputs(value.node);
  if (value.port == 0 || !node.is(ir::OpKind::Normalization) || !is_candidate(side, value.node))
    return ancestries_[side][value.node];
  const Ancestry* latest = &ancestries_[side][value.node];
  bool is_first = true;
  for (const Edge& edge : inputs.first(std::min<size_t>(inputs.size(), 2))) {
    const Ancestry& own = ancestries_[side][edge.node];
    if (!graph(side)[edge.node].is_static && (std::exchange(is_first, false) || own > *latest)) latest = &own;
  }
  return *latest;
}

int Cuts::mismatch(const Cut& cut) const {
  return mismatch_of(graph(0).type_of(cut[0].node, cut[0].port), graph(1).type_of(cut[1].node, cut[1].port));
}

void Cuts::add(Cut cut) {
  // An identity that only one side has was dropped or inserted, and took no part in the rewrite before it.
  const auto is_identity = [&](Side side) {
    const uint32_t node = cut[side].node;
    return is_candidate(side, node) && !graph(side).inputs(node).empty() &&
           passes_through(graph(side).module(), *graph(side)[node].op);
  };
  for (size_t step = 0; step < kLongestSlide && is_identity(0) != is_identity(1); ++step) {
    const Side side = is_identity(0) ? 0 : 1;
    const Edge& edge = graph(side).inputs(cut[side].node)[0];
    if (!is_candidate(side, edge.node)) break;
    cut[side] = {edge.node, edge.port};
  }
  if (!is_candidate(0, cut[0].node) || !is_candidate(1, cut[1].node)) return;
  if (!known_[0].insert(cut).second) return;
  known_[1].insert({cut[1], cut[0]});
  queue_.emplace(graph(0).order(cut[0].node), cut);
}

void Cuts::add_dead_ends(const std::array<std::vector<uint32_t>, 2>& nodes) {
  std::array<std::vector<Keyed>, 2> lists;
  for (Side side : {0, 1}) {
    for (uint32_t node : nodes[side]) {
      const Ancestry& own = ancestries_[side][node];
      if (own.latest != 0) lists[side].push_back({mix(mix(own.latest, own.recent), own.layers), node});
    }
  }
  each_shared_key(lists, [&](auto as, auto bs) {
    if (as.size() == 1 && bs.size() == 1) add({Port{as[0].node}, Port{bs[0].node}});
  });
}

std::optional<Cut> Cuts::next() {
  if (queue_.empty()) return std::nullopt;
  const Cut cut = queue_.top().second;
  queue_.pop();
  return cut;
}

std::vector<uint32_t> Cuts::counterparts(Side side, uint32_t node) const {
  std::vector<uint32_t> nodes;
  for (auto cut = known_[side].lower_bound({Port{node}, Port{0}});
       cut != known_[side].end() && (*cut)[0].node == node; ++cut)
    nodes.push_back((*cut)[1].node);
  return nodes;
}

bool Cuts::has_cut(Side side, uint32_t node) const {
  const auto cut = known_[side].lower_bound({Port{node}, Port{0}});
  return cut != known_[side].end() && (*cut)[0].node == node;
}

std::vector<Port> Cuts::operands_of(uint32_t match, Side side) const {
  std::vector<Port> values;
  for (uint32_t node : mapping_.matches()[match].nodes[side]) {
    for (const Edge& edge : graph(side).inputs(node)) {
      if (!edge.is_control() && !graph(side)[edge.node].is_static &&
          mapping_.match_of(side, edge.node) != match)
        values.push_back({edge.node, edge.port});
    }
  }
  return values;
}

void Cuts::cut_at_operands(uint32_t index) {
  const Match& match = mapping_.matches()[index];
  const auto reads_candidate = [&](Side side) {
    return std::ranges::any_of(match.nodes[side], [&](uint32_t node) {
      return std::ranges::any_of(graph(side).inputs(node),
                                 [&](const Edge& edge) { return is_candidate(side, edge.node); });
    });
  };
  if (!match.has_both_sides() || !reads_candidate(0) || !reads_candidate(1)) return;
  const Node& op = graph(0)[match.nodes[0][0]];
  if (op.is(ir::OpKind::ShapeOf)) return;  // Any value of the same shape would do for it.
  const std::array inputs = {graph(0).inputs(match.nodes[0][0]), graph(1).inputs(match.nodes[1][0])};
  if (match.is_pair() && !op.is_commutative && inputs[0].size() == inputs[1].size()) {
    for (size_t i = 0; i < inputs[0].size(); ++i) {
      const auto is_data = [&](Side side) {
        return !inputs[side][i].is_control() && !graph(side)[inputs[side][i].node].is_static;
      };
      if (is_data(0) && is_data(1))
        add({Port{inputs[0][i].node, inputs[0][i].port}, Port{inputs[1][i].node, inputs[1][i].port}});
    }
    return;
  }
  std::array open = {operands_of(index, 0), operands_of(index, 1)};
  if (std::max(open[0].size(), open[1].size()) <= kMostOpen) {
    for (const Cut& cut : take_alike(open, /*ranks_by_fit=*/true)) add(cut);
  }
  for (size_t i = 0; i < open[0].size() && open[0].size() == open[1].size(); ++i)
    add({open[0][i], open[1][i]});
}

/// A pass often gives a new op's result the name of the value that it replaces.
void Cuts::cut_at_names() {
  auto lists = free_nodes_by(mapping_, [&](Side side, uint32_t index) {
    const Node& node = graph(side)[index];
    return is_candidate(side, index) && node.value != nullptr && !node.is_static ? node.value->name.hash()
                                                                                 : 0;
  });
  each_shared_key(lists, [&](auto as, auto bs) {
    const Cut cut = {Port{as[0].node}, Port{bs[0].node}};
    if (as.size() == 1 && bs.size() == 1 &&
        graph(0)[as[0].node].value->name == graph(1)[bs[0].node].value->name &&
        ancestry(0, cut[0]) == ancestry(1, cut[1]) && mismatch(cut) == 0)
      add(cut);
  });
}

std::vector<Cut> Cuts::take_alike(std::array<std::vector<Port>, 2>& open, bool ranks_by_fit) const {
  std::vector<std::pair<int, Cut>> ranked;
  for (Port a : open[0]) {
    for (Port b : open[1]) {
      if (ancestry(0, a) == ancestry(1, b)) ranked.push_back({0, {a, b}});
    }
  }
  // Two matched values of one ancestry are the same value, which leaves their rivals no chance.
  const auto is_matched = [&](const Cut& cut) {
    return !is_candidate(0, cut[0].node) && !is_candidate(1, cut[1].node) && cut[0].port == cut[1].port;
  };
  std::array<std::set<Port>, 2> settled;
  for (const auto& [cost, cut] : ranked) {
    for (Side side = 0; side < 2 && is_matched(cut); ++side) settled[side].insert(cut[side]);
  }
  std::erase_if(ranked, [&](const auto& rival) {
    return !is_matched(rival.second) &&
           (settled[0].contains(rival.second[0]) || settled[1].contains(rival.second[1]));
  });
  const bool has_choice = ranks_by_fit && std::ranges::count_if(ranked, [&](const auto& entry) {
                                            return !is_matched(entry.second);
                                          }) > 1;
  for (auto& [cost, cut] : ranked) cost = has_choice ? cost_of(cut) : 0;
  std::ranges::stable_sort(ranked, {}, &std::pair<int, Cut>::first);
  std::vector<Cut> cuts;
  for (const auto& [cost, cut] : ranked) {
    const std::array found = {std::ranges::find(open[0], cut[0]), std::ranges::find(open[1], cut[1])};
    if (found[0] == open[0].end() || found[1] == open[1].end()) continue;
    for (Side side : {0, 1}) open[side].erase(found[side]);
    cuts.push_back(cut);
  }
  return cuts;
}

Work Cuts::work_before(Side side, Port value) const {
  Work work;
  std::vector<uint32_t> nodes = {value.node};
  for (size_t i = 0; i < std::min(nodes.size(), kLongestSlide); ++i) {
    if (!is_candidate(side, nodes[i])) continue;
    work += work_of(graph(side), nodes[i]);
    for (const Edge& edge : graph(side).inputs(nodes[i])) {
      if (!graph(side)[edge.node].is_static && ancestries_[side][edge.node] == ancestry(side, value) &&
          std::ranges::count(nodes, edge.node) == 0)
        nodes.push_back(edge.node);
    }
  }
  return work;
}

int Cuts::cost_of(const Cut& cut) const {
  const std::array is_free = {is_candidate(0, cut[0].node), is_candidate(1, cut[1].node)};
  if (!is_free[0] && !is_free[1]) return cut[0].port == cut[1].port ? 0 : kOperandCost;
  if (known_[0].contains(cut)) return 0;
  const Node& a = graph(0)[cut[0].node];
  const Node& b = graph(1)[cut[1].node];
  int cost = (kChangeCost + kDetailCost) * mismatch(cut) +
             kChangeCost * work_before(0, cut[0]).distance(work_before(1, cut[1]));
  if (is_free[0] != is_free[1]) return cost + kChangeCost + kOpCost;
  return cost + (a.op->kind == b.op->kind ? 0 : kDetailCost);
}

}  // namespace irscope::diff
