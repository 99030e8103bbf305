#include "diff/slide.h"

#include <algorithm>
#include <climits>

#include "diff/cost.h"

namespace irscope::diff {
namespace {

/// A place at which a cut could be, upstream of an operand.
struct Stop {
  Port value;
  std::vector<uint32_t> passed;  ///< The ops between it and the operand.
  Work work;                     ///< What those ops do.
};

class Slider {
 public:
  Slider(const Cuts& cuts, Drafts& drafts) : cuts_(cuts), drafts_(drafts) {}

  Cut run(Draft& draft, const Cut& operand) {
    const std::array stops = {stops_before(draft, 0, operand[0]), stops_before(draft, 1, operand[1])};
    std::array<const Stop*, 2> best = {stops[0].data(), stops[1].data()};
    std::pair least(INT_MAX, SIZE_MAX);
    for (size_t i = 0; i < stops[0].size() * stops[1].size() && stops[0].size() + stops[1].size() > 2; ++i) {
      const Stop& a = stops[0][i / stops[1].size()];
      const Stop& b = stops[1][i % stops[1].size()];
      std::array<Work, 2> work = draft.work;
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
      const std::pair cost(
          cuts_.cost_of({a.value, b.value}) + kChangeCost * changes + kOpCost * (both + surplus),
          a.passed.size() + b.passed.size());
      if (cost < least) {
        least = cost;
        best = {&a, &b};
      }
    }
    for (Side side : {0, 1}) {
      for (uint32_t node : best[side]->passed) {
        if (drafts_.is_unclaimed(side, node) && !drafts_.is_used_outside(draft, side, node))
          drafts_.take(draft, side, node);
      }
    }
    return {best[0]->value, best[1]->value};
  }

 private:
  const Graph& graph(Side side) const { return cuts_.graph(side); }

  /// Counts the free reshapes in a row that lead to the value.
  int reshapes_before(Side side, Port value) const {
    int count = 0;
    for (uint32_t node = value.node;
         count < static_cast<int>(kLongestSlide) && cuts_.is_candidate(side, node) &&
         graph(side)[node].is(ir::OpKind::Reshape) && !graph(side).inputs(node).empty();
         node = graph(side).inputs(node)[0].node)
      ++count;
    return count;
  }

  /// Lists the values upstream that have the operand's ancestry, and through which all its data passes.
  std::vector<Stop> stops_before(const Draft& draft, Side side, Port operand) const {
    std::vector<Stop> stops = {{operand}};
    Stop stop;
    std::vector<Port> open = {operand};
    while (stop.passed.size() < kLongestSlide) {
      const uint32_t node =
          std::ranges::max(open, {}, [&](Port value) { return graph(side).order(value.node); }).node;
      if (!cuts_.is_candidate(side, node) || cuts_.has_cut(side, node) ||
          std::ranges::count(stop.passed, node) > 0)
        break;
      const Work work = work_of(graph(side), node);
      if (!work.is_none() && drafts_.is_used_outside(draft, side, node, stop.passed)) break;
      if (draft.has_body[1 - side] && !inner_ops(graph(side), node).empty()) break;
      std::erase_if(open, [&](Port value) { return value.node == node; });
      for (const Edge& edge : graph(side).inputs(node)) {
        const Port value = {edge.node, edge.port};
        if (!edge.is_control() && !graph(side)[edge.node].is_static && std::ranges::count(open, value) == 0)
          open.push_back(value);
      }
      const auto is_alike = [&](Port value) {
        return cuts_.ancestry(side, value) == cuts_.ancestry(side, operand);
      };
      if (open.empty() || !std::ranges::all_of(open, is_alike)) break;
      stop.passed.push_back(node);
      stop.work += work;
      stop.value = open[0];
      if (open.size() == 1) stops.push_back(stop);
    }
    return stops;
  }

  const Cuts& cuts_;
  Drafts& drafts_;
};

}  // namespace

Cut slide(const Cuts& cuts, Drafts& drafts, Draft& draft, const Cut& operand) {
  return Slider(cuts, drafts).run(draft, operand);
}

}  // namespace irscope::diff
