// Groups the ops that pairing left free into rewrites, by cutting both graphs at the values that survive.
//
// A matched op reads the same value in both graphs, so its operands give the first cuts. From each cut, the
// two graphs are walked back in step until they read values of equal ancestry again. What was passed is one
// rewrite, and the values that it reads are the next cuts. Each rewrite is thus as small as it can be, and
// like layers are cut in like places.

#include <algorithm>

#include "diff/matchers.h"
#include "diff/slide.h"

namespace irscope::diff {
namespace {

class RewriteFinder {
 public:
  explicit RewriteFinder(const Mapping& mapping) : cuts_(mapping), drafts_(cuts_) {}

  std::vector<Match> run() {
    grow_from_cuts();
    std::array<std::vector<uint32_t>, 2> dead_ends;
    for (Side side : {0, 1}) {
      for (uint32_t node = 0; node < graph(side).size(); ++node) {
        if (drafts_.is_unclaimed(side, node) && !graph(side)[node].is_static &&
            graph(side).users(node).empty())
          dead_ends[side].push_back(node);
      }
    }
    cuts_.add_dead_ends(dead_ends);
    grow_from_cuts();
    return drafts_.matches();
  }

 private:
  const Graph& graph(Side side) const { return cuts_.graph(side); }

  void grow_from_cuts() {
    while (const std::optional<Cut> cut = cuts_.next()) {
      if (std::optional<Draft> draft = drafts_.start(*cut)) grow(*draft);
    }
  }

  /// Returns whether a value of this ancestry is read on the way to `value`, by an op that adds no landmark.
  bool hides(Side side, Port value, const Ancestry& wanted) const {
    std::vector<uint32_t> nodes = {value.node};
    for (size_t i = 0; i < std::min(nodes.size(), kLongestSlide); ++i) {
      if (!drafts_.is_unclaimed(side, nodes[i])) continue;
      const size_t count = nodes.size();
      bool reads_wanted = false;
      for (const Edge& edge : graph(side).inputs(nodes[i])) {
        if (graph(side)[edge.node].is_static) continue;
        reads_wanted |= cuts_.ancestry(side, {edge.node, edge.port}) == wanted;
        if (cuts_.ancestry(side, {edge.node}) == cuts_.ancestry(side, value)) nodes.push_back(edge.node);
      }
      if (reads_wanted && nodes.size() > count) return true;
    }
    return false;
  }

  /// Chooses the open value whose producer the rewrite must pass next, given those that have no counterpart.
  std::pair<Side, Port> next_to_pass(const Draft& draft,
                                     const std::array<std::vector<Port>, 2>& unpaired) const {
    std::vector<std::pair<Side, Port>> values;
    for (Side side : {0, 1}) {
      for (Port value : unpaired[side]) values.emplace_back(side, value);
    }
    const auto [side, latest] = std::ranges::max(
        values, {}, [&](const auto& entry) { return cuts_.ancestry(entry.first, entry.second); });
    // A residual sum has the ancestry of its later operand, and so hides the earlier one.
    for (Port other : draft.open[1 - side]) {
      if (cuts_.ancestry(1 - side, other) > cuts_.ancestry(side, latest) &&
          hides(1 - side, other, cuts_.ancestry(side, latest)) &&
          drafts_.may_take(draft, 1 - side, other.node))
        return {1 - side, other};
    }
    Port last = latest;
    for (Port value : draft.open[side]) {
      if (cuts_.ancestry(side, value) == cuts_.ancestry(side, latest) &&
          drafts_.is_unclaimed(side, value.node) &&
          (!drafts_.is_unclaimed(side, last.node) ||
           graph(side).order(value.node) > graph(side).order(last.node)))
        last = value;
    }
    return {side, last};
  }

  /// If one side computes and the other has only moved data so far, returns the latest open value of that
  /// other side, provided that it has the latest ancestry of all and that a free op computes it.
  std::optional<std::pair<Side, Port>> next_to_compute(const Draft& draft) const {
    const Side side = draft.work[0].is_none() ? 0 : 1;
    if (!draft.work[side].is_none() || draft.work[1 - side].is_none() || draft.open[side].empty())
      return std::nullopt;
    const Port value = std::ranges::max(draft.open[side], {}, [&](Port open) {
      return std::pair(cuts_.ancestry(side, open), graph(side).order(open.node));
    });
    const auto is_later = [&](Port other) {
      return cuts_.ancestry(1 - side, other) > cuts_.ancestry(side, value);
    };
    const Work work = cuts_.work_before(side, value);
    const bool is_same_kind = draft.work[1 - side].has_product || work.has_arithmetic || work.has_function;
    if (!is_same_kind || !drafts_.may_take(draft, side, value.node) ||
        std::ranges::any_of(draft.open[1 - side], is_later))
      return std::nullopt;
    return std::pair(side, value);
  }

  /// Returns the latest open value that comes from ops which the other side has in a body, and this side
  /// still lacks.
  std::optional<std::pair<Side, Port>> next_spelled_out(const Draft& draft) const {
    for (Side side : {0, 1}) {
      const Bag lacked = draft.lacking(side);
      if (lacked.empty()) continue;
      std::vector<Port> open = draft.open[side];
      std::ranges::sort(open, std::greater<>(), [&](Port value) { return graph(side).order(value.node); });
      for (Port value : open) {
        uint32_t node = value.node;
        for (size_t step = 0; step < kLongestSlide && cuts_.is_candidate(side, node); ++step) {
          Bag own = inner_ops(graph(side), node);
          if (own.empty() && draft.has_call) own = {graph(side)[node].type};
          if (!own.empty() && std::ranges::includes(lacked, own)) return std::pair(side, value);
          if (!own.empty() || computes(graph(side)[node]) || graph(side).inputs(node).empty()) break;
          node = graph(side).inputs(node)[0].node;
        }
      }
    }
    return std::nullopt;
  }

  /// A product that has gained a factor, with no op to account for it, took it from the rewrite before it.
  /// The value between the two has then not survived.
  bool has_taken_factor(const Draft& draft) const {
    for (Side side : {0, 1}) {
      if (draft.members[side].size() != 1 || draft.open[side].size() != 1 || !draft.work[side].has_product ||
          !drafts_.may_take(draft, side, draft.open[side][0].node))
        return false;
    }
    for (Side side : {0, 1}) {
      const ir::Attrs others = graph(1 - side)[draft.members[1 - side][0]].op->attrs;
      const auto is_new_factor = [&](const ir::Attr& attr) {
        return attr.kind() == ir::Attr::Kind::Float && attr.as_real() != 0 && attr.as_real() != 1 &&
               ir::find_attr(others, attr.name()) == nullptr;
      };
      if (std::ranges::any_of(graph(side)[draft.members[side][0]].op->attrs, is_new_factor)) return true;
    }
    return false;
  }

  void grow(Draft& draft) {
    while (std::max(draft.open[0].size(), draft.open[1].size()) <= kMostOpen) {
      std::array<std::vector<Port>, 2> unpaired = draft.open;
      cuts_.take_alike(unpaired, /*ranks_by_fit=*/false);
      const bool is_closed = unpaired[0].empty() && unpaired[1].empty();
      std::optional<std::pair<Side, Port>> next = next_spelled_out(draft);
      if (!next) next = next_to_compute(draft);
      if (!next && !is_closed) next = next_to_pass(draft, unpaired);
      if (!next && has_taken_factor(draft)) {
        const Cut between = {draft.open[0][0], draft.open[1][0]};
        for (Side side : {0, 1}) drafts_.take(draft, side, between[side].node);
        continue;
      }
      if (!next) {
        unpaired = draft.open;
        for (const Cut& operand : cuts_.take_alike(unpaired, /*ranks_by_fit=*/true))
          cuts_.add(slide(cuts_, drafts_, draft, operand));
        return;
      }
      const auto [side, value] = *next;
      if (drafts_.may_take(draft, side, value.node)) {
        drafts_.take(draft, side, value.node);
      } else if (cuts_.is_candidate(side, value.node) && draft.shared[side].size() < kMostShared) {
        draft.shared[side].push_back(value.node);
        drafts_.open_operands(draft, side, value.node);
      } else {
        std::erase(draft.open[side], value);  // The checker reports an operand that only one side has.
      }
    }
  }

  Cuts cuts_;
  Drafts drafts_;
};

/// If a rewrite only puts other conversions or reshapes around one op, pairs that op and leaves the rest
/// free.
bool pair_survivor(Mapping& mapping, const Match& match) {
  const bool has_compute =
      std::ranges::any_of(match.nodes[0], [&](uint32_t node) { return computes(mapping.graph(0)[node]); });
  std::array<uint32_t, 2> survivors{};
  for (Side side : {0, 1}) {
    const auto is_substantial = [&](uint32_t node) {
      return has_compute ? computes(mapping.graph(side)[node])
                         : !mapping.graph(side)[node].is_cast_or_identity;
    };
    if (std::ranges::count_if(match.nodes[side], is_substantial) != 1) return false;
    survivors[side] = *std::ranges::find_if(match.nodes[side], is_substantial);
  }
  if (!is_same_op_type(mapping.graph(0)[survivors[0]], mapping.graph(1)[survivors[1]])) return false;
  mapping.pair(survivors[0], survivors[1], Reason::Boundary);
  return true;
}

bool has_free_data_op(const Mapping& mapping, Side side) {
  return std::ranges::any_of(mapping.graph(side).order(), [&](uint32_t node) {
    return may_be_rewritten(mapping, side, node) && !mapping.graph(side)[node].is_static;
  });
}

}  // namespace

void match_rewrites(Mapping& mapping) {
  Grouper rewrites(mapping);
  if (has_free_data_op(mapping, 0) && has_free_data_op(mapping, 1)) {
    const std::vector<Match> matches = RewriteFinder(mapping).run();
    for (const Match& match : matches) {
      if (pair_survivor(mapping, match)) continue;
      for (Side side : {0, 1}) {
        for (uint32_t node : match.nodes[side]) rewrites.link(side, node, 0, match.nodes[0][0]);
      }
    }
  }
  add_leftovers(mapping, rewrites);
  rewrites.add_to(mapping, Reason::Boundary);
}

}  // namespace irscope::diff
