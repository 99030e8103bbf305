// A greedy matcher can take a pair that later ones show to be wrong. This is a local search that mends such
// choices: around each node that costs something, it tries other partners, or none, and keeps what shortens
// the explanation.

#include <algorithm>

#include "diff/cost.h"
#include "diff/matchers.h"
#include "diff/work.h"

namespace irscope::diff {
namespace {

/// Other partners are sought among this many nodes around a node, and as many around each of their partners.
constexpr size_t kMostAround = 12;
/// A move frees the old partners, who may then move too, up to this many moves in a row.
constexpr int kLongestChain = 3;
/// The costs of at most this many nodes are taken to depend on one node.
constexpr size_t kMostDependents = 24;
constexpr int kRepairRounds = 3;
/// The search for other partners ends after one move for each node of either graph, within these bounds. A
/// move takes 5 to 20 µs.
constexpr size_t kFewestMoves = 400;
constexpr size_t kMostMoves = 5'000;

class Repairer {
 public:
  Repairer(Mapping& mapping, const Ancestries& ancestries) : mapping_(mapping), costs_(mapping, ancestries) {}

  void run() {
    // Wrong pairs do more harm than missing ones, so they get the first moves.
    for (int round = 0; round < kRepairRounds; ++round) {
      const bool has_mended_pairs = improve_all(/*are_free=*/false);
      if (!improve_all(/*are_free=*/true) && !has_mended_pairs) break;
    }
    // A greedy mistake is often made in every layer, so like ops vote only once those are mended.
    if (has_doubts_) {
      costs_.take_vote();
      mend_odd_ones();
    }
    mapping_.compact();
  }

 private:
  struct End {
    Side side;
    uint32_t node;

    auto operator<=>(const End&) const = default;
  };

  bool improve_all(bool are_free) {
    std::vector<std::pair<int, End>> ends;  // Each with its cost.
    for (Side side : {0, 1}) {
      for (uint32_t node = 0; node < mapping_.graph(side).module().ops().size(); ++node) {
        const bool is_wanted = mapping_.is_free(side, node)
                                   ? are_free && mapping_.twin_of(side, node) == kNone
                                   : !are_free && side == 0;
        const int cost = is_wanted && may_move(side, node) ? costs_.cost_of(side, node) : 0;
        if (cost == 0) continue;
        ends.emplace_back(cost, End{side, node});
        if (!are_free) ends.emplace_back(cost, End{1, partner_of({side, node})});
      }
    }
    has_doubts_ |= !ends.empty();
    // The moves may run out, so the nodes with the most to gain come first.
    std::ranges::sort(ends, {}, [&](const std::pair<int, End>& entry) {
      const auto& [cost, end] = entry;
      return std::tuple(-cost, end.side, mapping_.graph(end.side).order(end.node));
    });
    bool has_improved = false;
    for (const auto& [cost, end] : ends) {
      if (costs_.cost_of(end.side, end.node) > 0) has_improved |= improve(end, 0, kLongestChain);
    }
    return has_improved;
  }

  void mend_odd_ones() {
    moves_to_spare_ += kFewestMoves;
    for (Side side : {0, 1}) {
      for (uint32_t node : mapping_.graph(side).order()) {
        if (may_move(side, node) && mapping_.twin_of(side, node) == kNone &&
            costs_.is_odd(side, node, partner_of({side, node})))
          improve({side, node}, 0, kLongestChain);
      }
    }
  }

  /// What a compiler's record, a name or a weight's contents matched is not in doubt.
  bool may_move(Side side, uint32_t node) const {
    const Graph& graph = mapping_.graph(side);
    if (graph[node].kind != Node::Kind::Op || graph[node].is_stored || graph.scalar_owner(node) != kNone)
      return false;
    const uint32_t match = mapping_.match_of(side, node);
    return match == kNone ||
           (mapping_.matches()[match].is_pair() && mapping_.matches()[match].reason >= Reason::Structure);
  }

  uint32_t partner_of(End end) const {
    const uint32_t match = mapping_.match_of(end.side, end.node);
    return match == kNone || !mapping_.matches()[match].has_both_sides()
               ? kNone
               : mapping_.matches()[match].nodes[1 - end.side].back();
  }

  /// Lists the nodes nearest to one, itself first, by edges in either direction.
  std::vector<uint32_t> around(Side side, uint32_t node) const {
    const Graph& graph = mapping_.graph(side);
    std::vector<uint32_t> found = {node};
    for (size_t next = 0; next < found.size(); ++next) {
      for (const std::span<const Edge> edges : {graph.inputs(found[next]), graph.users(found[next])}) {
        for (const Edge& edge : edges) {
          if (found.size() == kMostAround) return found;
          if (!graph[edge.node].is_literal && std::ranges::count(found, edge.node) == 0)
            found.push_back(edge.node);
        }
      }
    }
    return found;
  }

  std::vector<uint32_t> rivals_for(End end) const {
    const Side other = 1 - end.side;
    std::vector<uint32_t> rivals;
    for (uint32_t near : around(end.side, end.node)) {
      const uint32_t partner = partner_of({end.side, near});
      for (uint32_t rival : partner != kNone ? around(other, partner) : std::vector<uint32_t>()) {
        if (is_same_op_type(mapping_.graph(other)[rival], mapping_.graph(end.side)[end.node]) &&
            may_move(other, rival) && rival != partner_of(end) && std::ranges::count(rivals, rival) == 0)
          rivals.push_back(rival);
      }
    }
    return rivals;
  }

  /// Lists the nodes whose cost may change with the given ones: their operands, and their users up to the
  /// next matched ones.
  std::vector<End> dependents_of(const std::vector<End>& moved) const {
    std::vector<End> all;
    for (const End& end : moved) {
      const Graph& graph = mapping_.graph(end.side);
      std::vector<uint32_t> found = {end.node};
      for (size_t next = 0; next < found.size(); ++next) {
        if (next > 0 && !mapping_.is_free(end.side, found[next])) continue;
        for (const Edge& edge : graph.users(found[next])) {
          if (found.size() == kMostDependents) break;
          found.push_back(edge.node);
        }
      }
      for (const Edge& edge :
           graph.inputs(end.node).first(std::min(graph.inputs(end.node).size(), kMostDependents)))
        found.push_back(edge.node);
      for (uint32_t node : found) {
        all.push_back({end.side, node});
        if (const uint32_t partner = partner_of(all.back()); partner != kNone)
          all.push_back({1 - end.side, partner});
      }
    }
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

  /// The list has both nodes of each pair, so a pair is counted on side 0 alone.
  int cost_of(const std::vector<End>& ends) const {
    int cost = 0;
    for (const End& end : ends)
      cost += end.side == 0 || mapping_.is_free(1, end.node) ? costs_.cost_of(end.side, end.node) : 0;
    return cost;
  }

  /// Gives `end` another partner, or none. `debt` is what the moves before this one have cost. The moves are
  /// kept if they gain in all, and are otherwise undone.
  bool try_move(End end, uint32_t rival, int debt, int moves_left) {
    if (rival != kNone && moves_to_spare_ == 0) return false;
    moves_to_spare_ -= rival != kNone ? 1 : 0;
    std::vector<End> moved = {end};
    if (rival != kNone) moved.push_back({1 - end.side, rival});
    std::vector<End> freed;
    std::vector<std::array<uint32_t, 3>> undone;  // A match and its two nodes.
    for (const End& one : moved) {
      if (mapping_.is_free(one.side, one.node)) continue;
      const uint32_t index = mapping_.match_of(one.side, one.node);
      undone.push_back({index, mapping_.matches()[index].nodes[0][0], mapping_.matches()[index].nodes[1][0]});
      freed.push_back({1 - one.side, partner_of(one)});
    }
    moved.insert(moved.end(), freed.begin(), freed.end());
    const std::vector<End> dependents = dependents_of(moved);
    debt -= cost_of(dependents);
    for (const End& one : moved) debt += rival == kNone ? costs_.cost_of_freeing(one.side, one.node) : 0;
    for (const auto& [index, a, b] : undone) mapping_.dissolve(index);
    if (rival != kNone)
      mapping_.pair(end.side == 0 ? end.node : rival, end.side == 0 ? rival : end.node, Reason::Repair);
    debt += cost_of(dependents);
    if (debt < 0) return true;
    // A further move is tried only if it need not save more than a pair and one operand.
    const bool may_recover = rival != kNone && moves_left > 1 && debt < 2 * kOpCost + kOperandCost;
    chain_.insert(chain_.end(), moved.begin(), moved.begin() + 2);
    const bool is_recovered = may_recover && std::ranges::any_of(freed, [&](const End& one) {
                                return improve(one, debt, moves_left - 1);
                              });
    chain_.resize(chain_.size() - 2);
    if (is_recovered) return true;
    if (rival != kNone) mapping_.pop();
    for (const auto& [index, a, b] : undone) mapping_.restore(index, a, b);
    return false;
  }

  bool improve(End end, int debt, int moves_left) {
    for (uint32_t rival : moves_to_spare_ > 0 ? rivals_for(end) : std::vector<uint32_t>()) {
      if (std::ranges::count(chain_, End{1 - end.side, rival}) == 0 && try_move(end, rival, debt, moves_left))
        return true;
    }
    return !mapping_.is_free(end.side, end.node) && try_move(end, kNone, debt, moves_left);
  }

  Mapping& mapping_;
  CostModel costs_;
  bool has_doubts_ = false;  // Some node that may move has cost something.
  std::vector<End> chain_;   // The nodes that the moves under trial have paired.
  size_t moves_to_spare_ =
      std::clamp<size_t>(mapping_.graph(0).size() + mapping_.graph(1).size(), kFewestMoves, kMostMoves);
};

}  // namespace

void repair(Mapping& mapping, const Ancestries& ancestries) { Repairer(mapping, ancestries).run(); }

}  // namespace irscope::diff
