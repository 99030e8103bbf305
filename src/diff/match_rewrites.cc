// Groups the ops that pairing left free into rewrites, by cutting both graphs at the values that survive.
//
// A matched op reads the same value in both graphs, so its operands give the first cuts. From each cut, the
// two graphs are walked back in step until they read values of equal ancestry again. What was passed is one
// rewrite, and the values that it reads are the next cuts. Each rewrite is thus as small as it can be, and
// like layers are cut in like places.

#include <algorithm>
#include <climits>
#include <map>
#include <queue>

#include "diff/cost.h"
#include "diff/equality.h"
#include "diff/grouper.h"
#include "diff/keyed.h"
#include "diff/leftovers.h"
#include "diff/matchers.h"
#include "diff/operands.h"
#include "diff/vocabulary.h"
#include "diff/work.h"

namespace irscope::diff {
namespace {

/// A rewrite that reads more values than this on one side stops growing.
constexpr size_t kMostOpen = 64;
/// A rewrite looks through at most this many ops that it shares with others.
constexpr size_t kMostShared = 128;
/// A cut may slide back over at most this many ops.
constexpr size_t kLongestSlide = 24;

/// One result of a node.
struct Port {
  uint32_t node = kNone;
  uint32_t port = 0;

  auto operator<=>(const Port&) const = default;
};

/// A value of each graph, which are taken to be the same value.
using Cut = std::array<Port, 2>;

/// A place at which a cut could be, upstream of an operand.
struct Stop {
  Port value;
  std::vector<uint32_t> passed;  ///< The ops between it and the operand.
  Work work;                     ///< What those ops do.
};

/// A rewrite while it grows.
struct Region {
  uint32_t id = 0;
  std::pair<Side, uint32_t> first;  ///< The op from which it grew.
  std::array<std::vector<uint32_t>, 2> members;
  std::array<std::vector<Port>, 2> open;  ///< What the members read, apart from static values.
  std::array<std::vector<uint32_t>, 2> shared;
  std::array<Work, 2> work;
  /// The types of the members, and of the ops in their bodies. Shared ops count, since a pass may copy those.
  std::array<Bag, 2> plain_ops;
  std::array<Bag, 2> inner_ops;
  std::array<bool, 2> has_body{};
  bool has_call = false;

  /// Returns what one side must still take in, if the other side's bodies spell that out.
  Bag lacking(Side side) const {
    const auto all_of = [&](Side of) {
      Bag all = inner_ops[of];
      if (has_call) all.insert(all.end(), plain_ops[of].begin(), plain_ops[of].end());
      std::ranges::sort(all);
      return all;
    };
    Bag lacked;
    if (!inner_ops[1 - side].empty())
      std::ranges::set_difference(all_of(1 - side), all_of(side), std::back_inserter(lacked));
    return lacked;
  }
};

int mismatch_of(const ir::Type* a, const ir::Type* b) {
  if (a == nullptr || b == nullptr) return 0;
  const bool dtypes_differ = !a->dtype.empty() && !b->dtype.empty() && a->dtype != b->dtype;
  const std::array counts = {ir::element_count(ir::logical(a)), ir::element_count(ir::logical(b))};
  return (dtypes_differ ? 1 : 0) + (shapes_fit(*ir::logical(a), *ir::logical(b)) ? 0 : 1) +
         (counts[0] && counts[1] && counts[0] != counts[1] ? 1 : 0);
}

class RewriteFinder {
 public:
  explicit RewriteFinder(Mapping& mapping)
      : mapping_(mapping),
        grouper_(mapping),
        region_of_{std::vector(graph(0).size(), kNone), std::vector(graph(1).size(), kNone)} {}

  void run() {
    const auto has_data_op = [&](Side side) {
      return std::ranges::any_of(graph(side).order(), [&](uint32_t node) {
        return is_candidate(side, node) && !graph(side)[node].is_static;
      });
    };
    if (has_data_op(0) && has_data_op(1)) cut_data_ops();
    Grouper rewrites(mapping_);
    for (const Match& match : grouper_.sets(mapping_)) {
      if (pair_survivor(match)) continue;
      for (Side side : {0, 1}) {
        for (uint32_t node : match.nodes[side]) rewrites.link(side, node, 0, match.nodes[0][0]);
      }
    }
    add_leftovers(mapping_, rewrites);
    rewrites.add_to(mapping_, Reason::Boundary);
  }

 private:
  void cut_data_ops() {
    ancestries_ = ancestries_of(mapping_, Landmarks::All);
    for (uint32_t match : matches_beside_free_ops(mapping_)) cut_at_operands(match);
    cut_at_names();
    drain();
    cut_at_dead_ends();
    drain();
  }

  const Graph& graph(Side side) const { return mapping_.graph(side); }
  /// A later result of a normalisation, such as the sum or the mean of its input, does not depend on its
  /// weights.
  const Ancestry& ancestry(Side side, Port value) const {
    const Node& node = graph(side)[value.node];
    const std::span<const Edge> inputs = graph(side).inputs(value.node);
    if (value.port == 0 || !node.is(ir::OpKind::Normalization) || !is_candidate(side, value.node))
      return ancestries_[side][value.node];
    const Ancestry* latest = &ancestries_[side][value.node];
    bool is_first = true;
    for (const Edge& edge : inputs.first(std::min<size_t>(inputs.size(), 2))) {
      const Ancestry& own = ancestries_[side][edge.node];
      if (!graph(side)[edge.node].is_static && (std::exchange(is_first, false) || own > *latest))
        latest = &own;
    }
    return *latest;
  }
  bool is_candidate(Side side, uint32_t node) const { return may_be_rewritten(mapping_, side, node); }
  bool is_unclaimed(Side side, uint32_t node) const {
    return is_candidate(side, node) && region_of_[side][node] == kNone;
  }

  int mismatch(const Cut& cut) const {
    return mismatch_of(graph(0).type_of(cut[0].node, cut[0].port),
                       graph(1).type_of(cut[1].node, cut[1].port));
  }

  /// If a rewrite only puts other conversions or reshapes around one op, pairs that op and leaves the rest
  /// free.
  bool pair_survivor(const Match& match) {
    const bool has_compute =
        std::ranges::any_of(match.nodes[0], [&](uint32_t node) { return computes(graph(0)[node]); });
    std::array<uint32_t, 2> survivors{};
    for (Side side : {0, 1}) {
      const auto is_substantial = [&](uint32_t node) {
        return has_compute ? computes(graph(side)[node]) : !graph(side)[node].is_cast_or_identity;
      };
      if (std::ranges::count_if(match.nodes[side], is_substantial) != 1) return false;
      survivors[side] = *std::ranges::find_if(match.nodes[side], is_substantial);
    }
    if (!is_same_op_type(graph(0)[survivors[0]], graph(1)[survivors[1]])) return false;
    mapping_.pair(survivors[0], survivors[1], Reason::Boundary);
    return true;
  }

  void add_cut(Cut cut) {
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
    for (Side side : {0, 1}) cuts_[side].emplace(cut[side].node, cut);
    queue_.emplace(graph(0).order(cut[0].node), cut);
  }

  /// Takes the latest cut first, so that all users of a value have found their rewrites before it does.
  void drain() {
    while (!queue_.empty()) {
      const Cut cut = queue_.top().second;
      queue_.pop();
      grow_from(cut);
    }
  }

  std::vector<Port> operands_of(uint32_t match, Side side) const {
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

  void cut_at_operands(uint32_t index) {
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
          add_cut({Port{inputs[0][i].node, inputs[0][i].port}, Port{inputs[1][i].node, inputs[1][i].port}});
      }
      return;
    }
    std::array open = {operands_of(index, 0), operands_of(index, 1)};
    if (std::max(open[0].size(), open[1].size()) <= kMostOpen) {
      for (const Cut& cut : take_alike(open, /*ranks_by_fit=*/true)) add_cut(cut);
    }
    for (size_t i = 0; i < open[0].size() && open[0].size() == open[1].size(); ++i)
      add_cut({open[0][i], open[1][i]});
  }

  /// A pass often gives a new op's result the name of the value that it replaces.
  void cut_at_names() {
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
        add_cut(cut);
    });
  }

  /// Ops that nothing uses have only their ancestry to go by.
  void cut_at_dead_ends() {
    auto lists = free_nodes_by(mapping_, [&](Side side, uint32_t node) {
      const Ancestry& own = ancestries_[side][node];
      const bool is_dead_end =
          is_unclaimed(side, node) && !graph(side)[node].is_static && graph(side).users(node).empty();
      return is_dead_end && own.latest != 0 ? mix(mix(own.latest, own.recent), own.layers) : 0;
    });
    each_shared_key(lists, [&](auto as, auto bs) {
      if (as.size() == 1 && bs.size() == 1) add_cut({Port{as[0].node}, Port{bs[0].node}});
    });
  }

  /// Takes out of the lists the pairs of values of equal ancestry. Among several, those that fit best may go
  /// first, which takes time, since it needs their shapes.
  std::vector<Cut> take_alike(std::array<std::vector<Port>, 2>& open, bool ranks_by_fit) const {
    std::vector<std::pair<int, Cut>> ranked;
    for (Port a : open[0]) {
      for (Port b : open[1]) {
        if (ancestry(0, a) == ancestry(1, b)) ranked.push_back({0, {a, b}});
      }
    }
    for (auto& [cost, cut] : ranked) cost = ranks_by_fit && ranked.size() > 1 ? cost_of(cut) : 0;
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

  /// Returns what the free ops of the value's own ancestry do on the way to it.
  Work work_before(Side side, Port value) const {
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

  /// Counts the free reshapes in a row that lead to the value.
  int reshapes_before(Side side, Port value) const {
    int count = 0;
    for (uint32_t node = value.node;
         count < static_cast<int>(kLongestSlide) && is_candidate(side, node) &&
         graph(side)[node].is(ir::OpKind::Reshape) && !graph(side).inputs(node).empty();
         node = graph(side).inputs(node)[0].node)
      ++count;
    return count;
  }

  /// Estimates what a cut adds to the explanation of the ops before it.
  int cost_of(const Cut& cut) const {
    const std::array is_free = {is_candidate(0, cut[0].node), is_candidate(1, cut[1].node)};
    if (!is_free[0] && !is_free[1]) return cut[0].port == cut[1].port ? 0 : kOperandCost;
    if (cuts_[0].contains(cut[0].node) || cuts_[1].contains(cut[1].node)) {
      const auto [first, last] = cuts_[0].equal_range(cut[0].node);
      if (std::any_of(first, last, [&](const auto& known) { return known.second == cut; })) return 0;
    }
    const Node& a = graph(0)[cut[0].node];
    const Node& b = graph(1)[cut[1].node];
    int cost = (kChangeCost + kDetailCost) * mismatch(cut) +
               kChangeCost * work_before(0, cut[0]).distance(work_before(1, cut[1]));
    if (is_free[0] != is_free[1]) return cost + kChangeCost + kOpCost;
    return cost + (a.op->kind == b.op->kind ? 0 : kDetailCost);
  }

  /// Returns whether a user keeps its operand from being fused away. One that reads only the shape does not,
  /// nor does a dead reshape that an earlier pass has bypassed.
  bool is_live_user(Side side, const Edge& edge) const {
    const Node& user = graph(side)[edge.node];
    const bool is_bypassed =
        user.is(ir::OpKind::Reshape) && graph(side).users(edge.node).empty() && is_unclaimed(side, edge.node);
    return !edge.is_control() && !user.is(ir::OpKind::ShapeOf) && !user.is(ir::OpKind::Generate) &&
           !is_bypassed;
  }

  bool is_used_outside(const Region& region, Side side, uint32_t node,
                       std::span<const uint32_t> passed = {}) const {
    return std::ranges::any_of(graph(side).users(node), [&](const Edge& edge) {
      return is_live_user(side, edge) && region_of_[side][edge.node] != region.id &&
             std::ranges::count(passed, edge.node) == 0;
    });
  }

  /// Counts the values that the rewrite gives to others.
  size_t result_count(const Region& region, Side side) const {
    std::vector<Port> results;
    for (uint32_t node :
         std::span(region.members[side]).first(std::min(region.members[side].size(), kMostOpen))) {
      for (const Edge& edge :
           graph(side).users(node).first(std::min(graph(side).users(node).size(), kMostOpen))) {
        const Port value = {node, edge.port};
        if (is_live_user(side, edge) && region_of_[side][edge.node] != region.id &&
            std::ranges::count(results, value) == 0)
          results.push_back(value);
      }
    }
    return results.size();
  }

  /// An op that others use too may join only if the other side has a result to spare.
  bool may_take(const Region& region, Side side, uint32_t node) const {
    if (!is_unclaimed(side, node)) return false;
    if (!is_used_outside(region, side, node)) return true;
    return !graph(side)[node].is_cast_or_identity &&
           result_count(region, 1 - side) > result_count(region, side);
  }

  void open_operands(Region& region, Side side, uint32_t node) {
    std::erase_if(region.open[side], [&](Port value) { return value.node == node; });
    const Bag inner = inner_ops(graph(side), node);
    region.has_body[side] |= !graph(side).bodies_run_by(node).empty();
    region.has_call |= bool{graph(side)[node].op->callee};
    if (region.inner_ops[side].size() < kMostShared)
      region.inner_ops[side].insert(region.inner_ops[side].end(), inner.begin(), inner.end());
    if (inner.empty() && region.plain_ops[side].size() < kMostShared)
      region.plain_ops[side].push_back(graph(side)[node].type);
    for (const Edge& edge : graph(side).inputs(node)) {
      const uint32_t twin = mapping_.twin_of(side, edge.node);
      const Port value = {twin != kNone ? twin : edge.node, edge.port};
      const bool is_new = region.open[side].size() <= kMostOpen &&
                          std::ranges::count(region.open[side], value) == 0 &&
                          std::ranges::count(region.shared[side], value.node) == 0;
      if (is_new && !edge.is_control() && !graph(side)[edge.node].is_static &&
          region_of_[side][edge.node] != region.id)
        region.open[side].push_back(value);
    }
  }

  /// Adds an op to the rewrite, with the ops that give its results in the other graph.
  void take(Region& region, Side first_side, uint32_t first) {
    std::vector<std::pair<Side, uint32_t>> nodes = {{first_side, first}};
    while (!nodes.empty()) {
      const auto [side, node] = nodes.back();
      nodes.pop_back();
      grouper_.link(side, node, region.first.first, region.first.second);
      if (region_of_[side][node] != kNone) continue;
      region_of_[side][node] = region.id;
      region.members[side].push_back(node);
      region.work[side] += work_of(graph(side), node);
      open_operands(region, side, node);
      for (auto [cut, last] = cuts_[side].equal_range(node); cut != last; ++cut)
        nodes.emplace_back(1 - side, cut->second[1 - side].node);
    }
  }

  /// Returns whether a value of this ancestry is read on the way to `value`, by an op that adds no landmark.
  bool hides(Side side, Port value, const Ancestry& wanted) const {
    std::vector<uint32_t> nodes = {value.node};
    for (size_t i = 0; i < std::min(nodes.size(), kLongestSlide); ++i) {
      if (!is_unclaimed(side, nodes[i])) continue;
      const size_t count = nodes.size();
      bool reads_wanted = false;
      for (const Edge& edge : graph(side).inputs(nodes[i])) {
        if (graph(side)[edge.node].is_static) continue;
        reads_wanted |= ancestry(side, {edge.node, edge.port}) == wanted;
        if (ancestries_[side][edge.node] == ancestry(side, value)) nodes.push_back(edge.node);
      }
      if (reads_wanted && nodes.size() > count) return true;
    }
    return false;
  }

  /// Chooses the open value whose producer the rewrite must pass next, given those that have no counterpart.
  std::pair<Side, Port> next_to_pass(const Region& region,
                                     const std::array<std::vector<Port>, 2>& unpaired) const {
    std::vector<std::pair<Side, Port>> values;
    for (Side side : {0, 1}) {
      for (Port value : unpaired[side]) values.emplace_back(side, value);
    }
    const auto [side, latest] =
        std::ranges::max(values, {}, [&](const auto& entry) { return ancestry(entry.first, entry.second); });
    // A residual sum has the ancestry of its later operand, and so hides the earlier one.
    for (Port other : region.open[1 - side]) {
      if (ancestry(1 - side, other) > ancestry(side, latest) &&
          hides(1 - side, other, ancestry(side, latest)) && may_take(region, 1 - side, other.node))
        return {1 - side, other};
    }
    Port last = latest;
    for (Port value : region.open[side]) {
      if (ancestry(side, value) == ancestry(side, latest) && is_unclaimed(side, value.node) &&
          (!is_unclaimed(side, last.node) || graph(side).order(value.node) > graph(side).order(last.node)))
        last = value;
    }
    return {side, last};
  }

  /// If one side computes and the other has only moved data so far, returns the latest open value of that
  /// other side, provided that it has the latest ancestry of all and that a free op computes it.
  std::optional<std::pair<Side, Port>> next_to_compute(const Region& region) const {
    const Side side = region.work[0].is_none() ? 0 : 1;
    if (!region.work[side].is_none() || region.work[1 - side].is_none() || region.open[side].empty())
      return std::nullopt;
    const Port value = std::ranges::max(region.open[side], {}, [&](Port open) {
      return std::pair(ancestry(side, open), graph(side).order(open.node));
    });
    const auto is_later = [&](Port other) { return ancestry(1 - side, other) > ancestry(side, value); };
    const Work work = work_before(side, value);
    const bool is_same_kind = region.work[1 - side].has_product || work.has_arithmetic || work.has_function;
    if (!is_same_kind || !may_take(region, side, value.node) ||
        std::ranges::any_of(region.open[1 - side], is_later))
      return std::nullopt;
    return std::pair(side, value);
  }

  /// Returns the latest open value that comes from ops which the other side has in a body, and this side
  /// still lacks.
  std::optional<std::pair<Side, Port>> next_spelled_out(const Region& region) const {
    for (Side side : {0, 1}) {
      const Bag lacked = region.lacking(side);
      if (lacked.empty()) continue;
      std::vector<Port> open = region.open[side];
      std::ranges::sort(open, std::greater<>(), [&](Port value) { return graph(side).order(value.node); });
      for (Port value : open) {
        uint32_t node = value.node;
        for (size_t step = 0; step < kLongestSlide && is_candidate(side, node); ++step) {
          Bag own = inner_ops(graph(side), node);
          if (own.empty() && region.has_call) own = {graph(side)[node].type};
          if (!own.empty() && std::ranges::includes(lacked, own)) return std::pair(side, value);
          if (!own.empty() || computes(graph(side)[node]) || graph(side).inputs(node).empty()) break;
          node = graph(side).inputs(node)[0].node;
        }
      }
    }
    return std::nullopt;
  }

  void grow_from(const Cut& cut) {
    if (region_of_[0][cut[0].node] != kNone && region_of_[1][cut[1].node] != kNone) return;
    const Side first = region_of_[0][cut[0].node] == kNone ? 0 : 1;
    Region region = {regions_++, {first, cut[first].node}};
    take(region, first, cut[first].node);
    while (std::max(region.open[0].size(), region.open[1].size()) <= kMostOpen) {
      std::array<std::vector<Port>, 2> unpaired = region.open;
      take_alike(unpaired, /*ranks_by_fit=*/false);
      const bool is_closed = unpaired[0].empty() && unpaired[1].empty();
      std::optional<std::pair<Side, Port>> next = next_spelled_out(region);
      if (!next) next = next_to_compute(region);
      if (!next && !is_closed) next = next_to_pass(region, unpaired);
      if (!next) {
        unpaired = region.open;
        for (const Cut& operand : take_alike(unpaired, /*ranks_by_fit=*/true))
          add_cut(slide(region, operand));
        return;
      }
      const auto [side, value] = *next;
      if (may_take(region, side, value.node)) {
        take(region, side, value.node);
      } else if (is_candidate(side, value.node) && region.shared[side].size() < kMostShared) {
        region.shared[side].push_back(value.node);
        open_operands(region, side, value.node);
      } else {
        std::erase(region.open[side], value);  // The checker reports an operand that only one side has.
      }
    }
  }

  /// Lists the values upstream that have the operand's ancestry, and through which all its data passes.
  std::vector<Stop> stops_before(const Region& region, Side side, Port operand) const {
    std::vector<Stop> stops = {{operand}};
    Stop stop;
    std::vector<Port> open = {operand};
    while (stop.passed.size() < kLongestSlide) {
      const uint32_t node =
          std::ranges::max(open, {}, [&](Port value) { return graph(side).order(value.node); }).node;
      if (!is_candidate(side, node) || cuts_[side].contains(node) ||
          std::ranges::count(stop.passed, node) > 0)
        break;
      const Work work = work_of(graph(side), node);
      if (!work.is_none() && is_used_outside(region, side, node, stop.passed)) break;
      if (region.has_body[1 - side] && !inner_ops(graph(side), node).empty()) break;
      std::erase_if(open, [&](Port value) { return value.node == node; });
      for (const Edge& edge : graph(side).inputs(node)) {
        const Port value = {edge.node, edge.port};
        if (!edge.is_control() && !graph(side)[edge.node].is_static && std::ranges::count(open, value) == 0)
          open.push_back(value);
      }
      const auto is_alike = [&](Port value) { return ancestry(side, value) == ancestry(side, operand); };
      if (open.empty() || !std::ranges::all_of(open, is_alike)) break;
      stop.passed.push_back(node);
      stop.work += work;
      stop.value = open[0];
      if (open.size() == 1) stops.push_back(stop);
    }
    return stops;
  }

  /// Ancestry does not tell apart the values of a chain without weights. This moves the cut along the chain
  /// to where the explanation is shortest, and gives the rewrite the ops that it passes.
  Cut slide(Region& region, const Cut& operand) {
    const std::array stops = {stops_before(region, 0, operand[0]), stops_before(region, 1, operand[1])};
    std::array<const Stop*, 2> best = {stops[0].data(), stops[1].data()};
    std::pair least(INT_MAX, SIZE_MAX);
    for (size_t i = 0; i < stops[0].size() * stops[1].size() && stops[0].size() + stops[1].size() > 2; ++i) {
      const Stop& a = stops[0][i / stops[1].size()];
      const Stop& b = stops[1][i % stops[1].size()];
      std::array<Work, 2> work = region.work;
      const int distance = (work[0] += a.work).distance(work[1] += b.work);
      // Compilers fuse a function into the product before it, and hardly ever into the one after it.
      const bool is_prologue = work[0].has_product && (a.work.has_function || b.work.has_function);
      const int changes = distance + (is_prologue ? 2 : 0);
      // What both sides pass could be a rewrite of its own.
      const int both = static_cast<int>(std::min(a.passed.size(), b.passed.size())) +
                       (a.work.is_none() && b.work.is_none() ? 0 : 1);
      // A product is given its operands in the shapes that it needs, so reshapes that one side has more of
      // are its own.
      const int surplus =
          work[0].has_product
              ? std::min(std::abs(reshapes_before(0, a.value) - reshapes_before(1, b.value)), 2)
              : 0;
      const std::pair cost(cost_of({a.value, b.value}) + kChangeCost * changes + kOpCost * (both + surplus),
                           a.passed.size() + b.passed.size());
      if (cost < least) {
        least = cost;
        best = {&a, &b};
      }
    }
    for (Side side : {0, 1}) {
      for (uint32_t node : best[side]->passed) {
        if (is_unclaimed(side, node) && !is_used_outside(region, side, node)) take(region, side, node);
      }
    }
    return {best[0]->value, best[1]->value};
  }

  Mapping& mapping_;
  Ancestries ancestries_;
  Grouper grouper_;
  std::array<std::vector<uint32_t>, 2> region_of_;
  uint32_t regions_ = 0;
  std::array<std::multimap<uint32_t, Cut>, 2> cuts_;  // By the node that gives the value.
  std::priority_queue<std::pair<uint32_t, Cut>> queue_;
};

}  // namespace

void match_rewrites(Mapping& mapping) { RewriteFinder(mapping).run(); }

}  // namespace irscope::diff
