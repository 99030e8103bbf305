// Greedy best-first matching. Candidate pairs wait in one priority queue, ordered by the strength of their
// evidence, and each pair that is taken offers its neighbours as candidates. A doubtful pair thus waits until
// the surer ones around it have been taken, by which time it has usually been confirmed or ruled out.

#include <queue>
#include <set>

#include "base/hash.h"
#include "diff/cost.h"
#include "diff/keyed.h"
#include "diff/matchers.h"
#include "diff/similarity.h"
#include "diff/work.h"

namespace irscope::diff {
namespace {

/// A pair waits until the gaps beside matches have been searched, unless it promises more than an unchanged
/// op with one matched neighbour does.
constexpr int kSureScore = 2 * kOperandCost + 2 * kDetailCost + kOpCost;
/// This is subtracted from a pair that has an equally good rival, which puts it after all pairs that have
/// none.
constexpr int kTiePenalty = 1000;
/// Rivals are scored against each other if there are at most this many pairs. More are first partitioned by
/// hashes.
constexpr size_t kMaxRivals = 64;
/// At most this many free nodes are searched to bridge a gap.
constexpr size_t kMaxGap = 24;
constexpr int kMaxRounds = 16;

using Lists = std::array<std::vector<Keyed>, 2>;
using Run = std::span<const Keyed>;

/// Groups the ops of functions, loops and branches by the body that holds them.
Buckets<> nodes_by_body(const Graph& graph) {
  return {graph.module().regions().size(), [&](auto add) {
            for (uint32_t node = 0; node < graph.module().ops().size(); ++node) {
              if (graph[node].kind == Node::Kind::Op && graph.body_of(node).index != 0 &&
                  graph.scalar_owner(node) == kNone)
                add(graph.body_of(node).index, node);
            }
          }};
}

/// Passes seldom add or remove a matmul or a convolution, so the number of those on the way to an op tells
/// similar ops apart. This makes that number the key. The way with most counts, since a scale may go round a
/// product. Going up, a second factor counts apart from a first, since a key looks like a query.
void count_products_passed(const Graph& graph, bool upwards, std::vector<Keyed>& nodes) {
  std::ranges::sort(nodes, {}, [&](const Keyed& entry) { return graph.order(entry.node); });
  if (upwards) std::ranges::reverse(nodes);
  for (auto from = nodes.begin(); from != nodes.end(); ++from) {
    const bool is_product = graph[from->node].is_matmul_or_conv();
    if (from->key == 0 && !is_product) continue;
    for (const Edge& edge : upwards ? graph.inputs(from->node) : graph.users(from->node)) {
      const auto to = std::ranges::find(from + 1, nodes.end(), edge.node, &Keyed::node);
      if (to == nodes.end()) continue;
      const bool is_second = upwards && is_product && edge.position > 0 && !graph[edge.node].is_static;
      to->key = std::max(to->key, from->key + (is_product ? 1 : 0) + (is_second ? kMaxGap : 0));
    }
  }
}

class StructureMatcher {
 public:
  StructureMatcher(Mapping& mapping, const Ancestries& ancestries)
      : mapping_(mapping),
        ancestries_(ancestries),
        bodies_{nodes_by_body(mapping.graph(0)), nodes_by_body(mapping.graph(1))} {}

  void run() {
    grow();
    // A detached body is first looked at only through the op that runs it, since many such bodies are alike.
    takes_detached_ = true;
    if (has_free_detached_nodes(0) || has_free_detached_nodes(1)) grow();
    is_lenient_ = true;
    grow();
  }

 private:
  /// Matches in rounds until nothing is added. A tied candidate may have lost its partner since it was
  /// offered, so each round offers whatever is still free again.
  void grow() {
    for (int round = 0; round < kMaxRounds && has_free_nodes(0) && has_free_nodes(1); ++round) {
      const size_t before = mapping_.matches().size();
      sweep(beside_free_, [&](uint32_t match) { return offer_neighbours(match); });
      if (is_lenient_)
        sweep(near_free_, [&](uint32_t match) { return offer_across_gap(match, Reason::Moved); });
      if (!is_lenient_) offer_lookalikes(round > 0);
      drain();
      if ((round > 0 || is_lenient_) && mapping_.matches().size() == before) return;
    }
  }

  /// The matches that may still have candidates to offer. A matched node never becomes free again, so a match
  /// that has nothing to offer is dropped for good.
  struct Frontier {
    std::vector<uint32_t> matches;
    uint32_t seen = 0;
  };

  template <class Offer>
  void sweep(Frontier& frontier, Offer offer) {
    while (frontier.seen < mapping_.matches().size()) frontier.matches.push_back(frontier.seen++);
    std::erase_if(frontier.matches, [&](uint32_t match) { return !offer(match); });
  }

  bool has_free_nodes(Side side) const {
    return std::ranges::any_of(mapping_.graph(side).order(),
                               [&](uint32_t node) { return mapping_.is_free(side, node); });
  }

  bool has_free_detached_nodes(Side side) const {
    return mapping_.graph(side).module().regions().size() > 1 &&
           std::ranges::any_of(mapping_.graph(side).order(), [&](uint32_t node) {
             return mapping_.graph(side).is_detached(node) &&
                    mapping_.graph(side).scalar_owner(node) == kNone && mapping_.is_free(side, node);
           });
  }

  struct Candidate {
    int priority;
    int penalty;
    uint32_t a;
    uint32_t b;
    Reason reason;

    bool operator<(const Candidate& other) const {
      return std::tuple(priority, other.a, other.b, other.reason) < std::tuple(other.priority, a, b, reason);
    }
  };

  const Feature& feature(Side side, uint32_t node) const { return mapping_.graph(side).features()[node]; }

  /// Offers nodes with equal hashes from anywhere in the graph. Several nodes with the same ancestors are
  /// weak evidence, so `with_weak` is set only once the others have nothing left to offer.
  void offer_lookalikes(bool with_weak) {
    const auto offer_by = [&](auto hash, bool with_ties) {
      Lists lists = free_nodes_by(mapping_, [&](Side side, uint32_t index) {
        const Graph& graph = mapping_.graph(side);
        const Node& node = graph[index];
        const bool is_inner_argument =
            node.op == nullptr && node.value->block && node.value->block.index != 0;
        const uint32_t reader =
            is_inner_argument && !graph.users(index).empty() ? graph.users(index)[0].node : index;
        if (graph.scalar_owner(reader) != kNone) return uint64_t{0};
        const bool says_little = (node.is_stored && !graph.users(index).empty()) ||
                                 (!takes_detached_ && (graph.is_detached(index) || is_inner_argument));
        return says_little ? 0 : mix(node.type, hash(feature(side, index)));
      });
      each_shared_key(lists, [&](Run as, Run bs) {
        if (with_ties || as.size() + bs.size() == 2) offer_in_order(as, bs, Reason::Structure);
      });
    };
    offer_by([](const Feature& f) { return f.neighbourhood_hash; }, true);
    offer_by([](const Feature& f) { return f.ancestors_hash; }, with_weak);
    offer_by([](const Feature& f) { return f.descendants_hash; }, false);
  }

  /// Offers the ops with equal hashes in the bodies that two paired ops run.
  void offer_bodies(const Match& match) {
    if (!match.is_pair()) return;
    const std::array bodies = {mapping_.graph(0).bodies_run_by(match.nodes[0][0]),
                               mapping_.graph(1).bodies_run_by(match.nodes[1][0])};
    for (size_t i = 0; i < std::min(bodies[0].size(), bodies[1].size()); ++i) {
      if (!offered_bodies_.emplace(bodies[0][i], bodies[1][i]).second) continue;
      for (uint64_t Feature::* hash : {&Feature::neighbourhood_hash, &Feature::ancestors_hash,
                                       &Feature::descendants_hash, &Feature::local_hash}) {
        Lists lists;
        for (Side side : {0, 1}) {
          for (uint32_t node : bodies_[side][bodies[side][i].index]) {
            if (mapping_.is_free(side, node))
              lists[side].push_back({mix(mapping_.graph(side)[node].type, feature(side, node).*hash), node});
          }
        }
        each_shared_key(lists, [&](Run as, Run bs) {
          if (hash != &Feature::local_hash || as.size() + bs.size() == 2)
            offer_in_order(as, bs, Reason::Structure);
        });
      }
    }
  }

  /// Offers the ops around two paired ops. A loop over buffers has no edge by which to find it.
  void offer_owners(const Match& match) {
    if (!match.is_pair() || mapping_.graph(0)[match.nodes[0][0]].op == nullptr ||
        mapping_.graph(0)[match.nodes[0][0]].is_stored)
      return;
    std::array<Keyed, 2> owners{};
    for (Side side : {0, 1}) {
      const Graph& graph = mapping_.graph(side);
      const ir::OpId owner = graph.module()[graph.body_of(match.nodes[side][0])].owner;
      if (!owner || !mapping_.is_free(side, owner.index)) return;
      owners[side] = {graph[owner.index].type, owner.index};
    }
    if (owners[0].key == owners[1].key)
      offer_in_order({owners.data(), 1}, {&owners[1], 1}, Reason::Structure);
  }

  /// Returns whether both sides have free neighbours.
  bool offer_neighbours(uint32_t index) {
    const Match& match = mapping_.matches()[index];
    if (mapping_.graph(0).module().regions().size() > 1) {
      offer_bodies(match);
      offer_owners(match);
    }
    bool has_gap = false;
    for (bool upwards : {true, false}) {
      // The users of a literal have nothing in common.
      if (!upwards && mapping_.graph(0)[match.nodes[0][0]].is_literal) break;
      for (Side side : {0, 1}) collect_neighbours(match, side, upwards);
      has_gap |= !near_[0].empty() && !near_[1].empty();
      each_shared_key(
          near_, [&](Run as, Run bs) { offer_rivals(as, bs, upwards ? Reason::User : Reason::Operand, 0); });
    }
    if (has_gap) gaps_.push_back(index);
    return has_gap;
  }

  void collect_neighbours(const Match& match, Side side, bool upwards) {
    const Graph& graph = mapping_.graph(side);
    near_[side].clear();
    for (uint32_t node : match.nodes[side]) {
      for (const Edge& edge : upwards ? graph.inputs(node) : graph.users(node)) {
        if (!mapping_.is_free(side, edge.node)) continue;
        // A long operand list is told apart by position; in a short one, operands may have been reordered.
        const bool by_position =
            upwards && graph.inputs(node).size() > 4 && !graph[node].is_commutative && match.is_pair();
        near_[side].push_back({mix(graph[edge.node].type, by_position ? edge.position : 0), edge.node});
      }
    }
  }

  /// Searches the free nodes beyond a match for a pair on the far side of what was rewritten. For
  /// Reason::Moved it looks through one matched node instead, for an op that was moved past that node.
  /// Returns whether it saw free nodes on both sides.
  bool offer_across_gap(uint32_t index, Reason reason) {
    const Match& match = mapping_.matches()[index];
    if (mapping_.graph(0)[match.nodes[0][0]].is_literal) return false;
    bool sees_free = false;
    for (bool upwards : {true, false}) {
      for (Side side : {0, 1}) {
        if (reason == Reason::Moved) {
          collect_two_steps(match, side, upwards);
        } else {
          collect_beyond(match, side, upwards);
        }
      }
      sees_free |= !near_[0].empty() && !near_[1].empty();
      each_shared_key(near_, [&](Run as, Run bs) { offer_rivals(as, bs, reason, 0); });
    }
    return sees_free;
  }

  void collect_two_steps(const Match& match, Side side, bool upwards) {
    const Graph& graph = mapping_.graph(side);
    const auto next_to = [&](uint32_t node) {
      const std::span<const Edge> edges = upwards ? graph.inputs(node) : graph.users(node);
      return edges.first(std::min(edges.size(), kMaxGap));
    };
    const auto consider = [&](uint32_t node) {
      if (mapping_.is_free(side, node) && !graph[node].is_stored && !graph[node].is_cast_or_identity)
        near_[side].push_back({feature(side, node).op_and_literals_hash, node});
    };
    near_[side].clear();
    for (const Edge& first : next_to(upwards ? match.nodes[side].front() : match.nodes[side].back())) {
      consider(first.node);
      if (graph[first.node].is_matmul_or_conv()) continue;
      for (const Edge& second : next_to(first.node)) consider(second.node);
    }
  }

  void collect_beyond(const Match& match, Side side, bool upwards) {
    const Graph& graph = mapping_.graph(side);
    std::vector<Keyed>& found = near_[side];
    found.clear();
    bool has_product = false;
    const auto step_from = [&](uint32_t node) {
      for (const Edge& edge : upwards ? graph.inputs(node) : graph.users(node)) {
        if (found.size() == kMaxGap) return;
        // Arithmetic on weights is reached from the weights, and here it would crowd out the model's own ops.
        if (!is_lenient_ && !graph[node].is_static && graph[edge.node].is_static &&
            !graph[edge.node].is_stored && upwards)
          continue;
        if (!mapping_.is_free(side, edge.node) || graph[edge.node].is_literal ||
            std::ranges::count(found, edge.node, &Keyed::node) > 0)
          continue;
        has_product |= graph[edge.node].is_matmul_or_conv();
        found.push_back({0, edge.node});
      }
    };
    for (uint32_t node : match.nodes[side]) step_from(node);
    for (size_t next = 0; next < found.size();) step_from(found[next++].node);
    if (has_product) count_products_passed(graph, upwards, found);
    for (Keyed& entry : found) entry.key = mix(graph[entry.node].type, entry.key);
  }

  /// Offers nodes of one type, of which any could match any other. A set that is too large to score in all
  /// pairs is split by ever finer hashes (partition refinement).
  void offer_rivals(Run as, Run bs, Reason reason, int fineness) {
    if (as.size() * bs.size() <= kMaxRivals) {
      offer_best(as, bs, reason);
      return;
    }
    if (fineness == 4) {
      offer_in_order(as, bs, reason);
      return;
    }
    Lists lists;
    for (Side side : {0, 1}) {
      for (const Keyed& rival : side == 0 ? as : bs) {
        const Feature& f = feature(side, rival.node);
        const std::array<uint64_t, 4> keys = {f.op_and_literals_hash,
                                              reason == Reason::User ? f.upstream[0] : f.downstream[0],
                                              mix(f.upstream[2], f.downstream[2]), f.exact_hash};
        lists[side].push_back({keys[fineness], rival.node});
      }
    }
    each_shared_key(
        lists, [&](Run finer_as, Run finer_bs) { offer_rivals(finer_as, finer_bs, reason, fineness + 1); });
  }

  void offer_in_order(Run as, Run bs, Reason reason) {
    for (size_t i = 0; i < std::min(as.size(), bs.size()); ++i) {
      if (const std::optional<int> score = score_of(as[i].node, bs[i].node, reason)) {
        const int penalty = as.size() + bs.size() > 2 ? kTiePenalty : 0;
        queue_.push({*score - penalty, penalty, as[i].node, bs[i].node, reason});
      }
    }
  }

  void offer_best(Run as, Run bs, Reason reason) {
    rivals_.clear();
    for (const Keyed& a : as) {
      for (const Keyed& b : bs) {
        if (const std::optional<int> score = score_of(a.node, b.node, reason))
          rivals_.push_back({*score, 0, a.node, b.node, reason});
      }
    }
    for (const Candidate& rival : rivals_) {
      const bool is_tied = std::ranges::any_of(rivals_, [&](const Candidate& other) {
        return (other.a == rival.a) != (other.b == rival.b) && other.priority >= rival.priority;
      });
      const int penalty = is_tied ? kTiePenalty : 0;
      queue_.push({rival.priority - penalty, penalty, rival.a, rival.b, reason});
    }
  }

  /// An op with a body of scalars is what that body makes it. An op in a shared function stands for one op at
  /// each call, so it is no single op of an inlined copy.
  bool may_pair(uint32_t a, uint32_t b) const {
    const Graph& before = mapping_.graph(0);
    const Graph& after = mapping_.graph(1);
    const bool is_spelled_alike = feature(0, a).exact_hash == feature(1, b).exact_hash;
    if ((!is_spelled_alike && !is_same_op_type(before[a], after[b])) || before.scalar_owner(a) != kNone ||
        after.scalar_owner(b) != kNone)
      return false;
    if (before[a].has_body && !before[a].op->callee && !before[a].op->operands.empty()) {
      const std::array bodies = {inner_ops(before, a), inner_ops(after, b)};
      if (is_lenient_ ? bodies[0].size() != bodies[1].size() : bodies[0] != bodies[1]) return false;
    }
    if (!before.is_detached(a) && !after.is_detached(b)) return true;
    const auto is_in_main = [](const Graph& graph, uint32_t node) {
      return graph[node].op != nullptr && graph[node].op->block.index == 0;
    };
    return !(before.is_in_function(a) && is_in_main(after, b)) &&
           !(after.is_in_function(b) && is_in_main(before, a));
  }

  /// Returns nothing if the evidence is too weak for the way in which the pair was found.
  std::optional<int> score_of(uint32_t a, uint32_t b, Reason reason) const {
    if (!may_pair(a, b)) return std::nullopt;
    const Similarity similarity = similarity_of(mapping_, a, b);
    const Node& node = mapping_.graph(0)[a];
    const bool is_elsewhere = similarity.agreements == 0 && ancestries_[0][a] != ancestries_[1][b];
    const bool is_near = is_lenient_ && ancestries_[0][a].latest == ancestries_[1][b].latest;
    if (is_elsewhere && !similarity.same_neighbourhood && !is_near) return std::nullopt;
    if (reason == Reason::Structure) {
      if (similarity.conflicts > similarity.agreements + 1 && !similarity.same_neighbourhood)
        return std::nullopt;
    } else if (node.is_stored) {
      // A weight that a pass recomputed is a new weight, unless it sits in the very same slot.
      const bool is_unseen_op = node.op != nullptr && feature(0, a).contents_hash == 0;
      if (reason == Reason::Nearby ? !similarity.same_exact || is_unseen_op
                                   : !similarity.same_exact && similarity.agreements == 0)
        return std::nullopt;
    } else if (reason == Reason::Moved) {
      if (similarity.conflicts > similarity.agreements + 1 || mapping_.graph(1)[b].type != node.type)
        return std::nullopt;
    } else if (reason == Reason::Nearby) {
      const bool has_evidence = similarity.agreements + similarity.upstream + similarity.downstream > 0 ||
                                (is_lenient_ && similarity.same_op_and_literals && !node.is_cast_or_identity);
      if (!similarity.same_semantics || similarity.conflicts > similarity.agreements || !has_evidence)
        return std::nullopt;
    } else if (!similarity.same_op_and_literals &&
               (similarity.has_lost_users || similarity.conflicts > similarity.agreements)) {
      return std::nullopt;
    }
    return similarity.score();
  }

  /// Takes the best candidate until none is left. Scores are updated lazily, when a candidate reaches the
  /// top.
  void drain() {
    while (!queue_.empty() || !gaps_.empty()) {
      if (!gaps_.empty() && (queue_.empty() || queue_.top().priority < kSureScore)) {
        for (uint32_t gap : std::exchange(gaps_, {})) offer_across_gap(gap, Reason::Nearby);
        continue;
      }
      Candidate best = queue_.top();
      queue_.pop();
      if (!mapping_.is_free(0, best.a) || !mapping_.is_free(1, best.b)) continue;
      const std::optional<int> score = score_of(best.a, best.b, best.reason);
      if (!score) continue;
      if (*score - best.penalty < best.priority) {  // Later matches have lowered its score.
        best.priority = *score - best.penalty;
        queue_.push(best);
        continue;
      }
      mapping_.pair(best.a, best.b, best.penalty > 0 ? Reason::Tie : best.reason);
      offer_neighbours(mapping_.matches().size() - 1);
    }
  }

  Mapping& mapping_;
  const Ancestries& ancestries_;
  std::array<Buckets<>, 2> bodies_;
  std::set<std::pair<ir::RegionId, ir::RegionId>> offered_bodies_;
  bool takes_detached_ = false;
  // This is set once nothing surer is left. A nearby op is then taken on `op_and_literals_hash` alone.
  bool is_lenient_ = false;
  std::priority_queue<Candidate> queue_;
  Frontier beside_free_;
  Frontier near_free_;
  std::vector<uint32_t> gaps_;  // Matches with free nodes beside them on both sides.
  Lists near_;                  // A buffer that is reused between calls.
  std::vector<Candidate> rivals_;
};

}  // namespace

void match_structure(Mapping& mapping, const Ancestries& ancestries) {
  StructureMatcher(mapping, ancestries).run();
}

}  // namespace irscope::diff
