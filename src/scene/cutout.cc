#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "scene/card.h"
#include "scene/outline.h"

namespace irscope::scene {
namespace {

class Cutter {
 public:
  explicit Cutter(Outline& outline)
      : outline_(outline), in_(outline.wires_into()), out_(outline.wires_out_of()) {}

  void run(const Cutout& cutout) {
    const size_t before = outline_.box_count();
    std::vector<bool> kept = choose(cutout);
    if (std::ranges::find(kept, true) == kept.end()) {
      throw Error(
          "the cut-out is empty: no path leads from --from to --to, --end-vars-from leaves out every op, "
          "or the ops are in a function that nothing calls");
    }
    keep_frames_and_rows(kept);
    for (size_t i = 0; i < kept.size(); ++i) outline_.parts[i].is_cut = !kept[i];
    outline_.notes.push_back(
        fmt::format("cut-out of {} of {} boxes", with_commas(outline_.box_count()), with_commas(before)));
    add_stubs();
  }

 private:
  enum Direction : uint8_t { Up = 1, Down = 2, Both = 3 };

  /// Returns every instance of the ops, and all the parts inside them. The ops are marked, and shown even if
  /// they are constants.
  std::vector<uint32_t> focus_on(const std::vector<ir::OpId>& ops) {
    std::unordered_set<const ir::Op*> chosen;
    for (ir::OpId op : ops) chosen.insert(&(*outline_.parts[0].module)[op]);
    std::vector<bool> is_inside(outline_.parts.size());
    std::vector<uint32_t> seeds;
    for (uint32_t i = 1; i < is_inside.size(); ++i) {
      Part& part = outline_.parts[i];
      if (chosen.contains(part.op)) {
        part.mark = Mark::Focus;
        part.is_folded = false;
      }
      is_inside[i] = chosen.contains(part.op) || is_inside[part.parent];
      if (is_inside[i] && !part.is_folded) seeds.push_back(i);
    }
    return seeds;
  }

  std::vector<uint32_t> outputs() const {
    std::vector<uint32_t> named;
    std::vector<uint32_t> unused;
    for (uint32_t i = 1; i < outline_.parts.size(); ++i) {
      const Part& part = outline_.parts[i];
      if (part.kind == Part::Kind::Output || part.op_kind() == ir::OpKind::Output) named.push_back(i);
      if (out_[i].empty() && !part.is_frame) unused.push_back(i);
    }
    return named.empty() ? unused : named;
  }

  std::vector<bool> reach(std::vector<uint32_t> front, Direction direction, size_t steps) const {
    std::vector<bool> reached(outline_.parts.size());
    for (uint32_t part : front) reached[part] = true;
    for (; steps > 0 && !front.empty(); --steps) {
      std::vector<uint32_t> next;
      const auto visit = [&](uint32_t part) {
        if (reached[part] || outline_.parts[part].is_folded || excluded_.contains(outline_.parts[part].op))
          return;
        reached[part] = true;
        next.push_back(part);
      };
      for (uint32_t part : front) each_neighbour(part, direction, visit);
      front = std::move(next);
    }
    return reached;
  }

  /// An op in a region also depends on what goes to the region's owner, such as a condition.
  template <class Visit>
  void each_neighbour(uint32_t part, Direction direction, Visit visit) const {
    for (uint32_t at = part; (direction & Up) != 0 && at != 0; at = outline_.parts[at].parent) {
      for (uint32_t wire : in_[at]) visit(outline_.wires[wire].from);
    }
    if ((direction & Down) == 0) return;
    for (uint32_t wire : out_[part]) visit(outline_.wires[wire].to);
    if (outline_.parts[part].is_frame) {
      for (uint32_t child : children_[part]) visit(child);
    }
  }

  std::vector<bool> choose(const Cutout& cutout) {
    const std::vector<uint32_t> from = focus_on(cutout.from);
    const std::vector<uint32_t> to = focus_on(cutout.to);
    const std::vector<uint32_t> around = focus_on(cutout.around);
    for (ir::OpId op : cutout.without) excluded_.insert(&(*outline_.parts[0].module)[op]);
    std::vector<bool> kept(outline_.parts.size());
    for (size_t i = 1; i < kept.size(); ++i)
      kept[i] = !excluded_.contains(outline_.parts[i].op) && !outline_.parts[i].is_folded;
    const auto narrow = [&](const std::vector<bool>& to_these) {
      for (size_t i = 0; i < kept.size(); ++i) kept[i] = kept[i] && to_these[i];
    };
    const size_t depth = cutout.depth.value_or(SIZE_MAX);
    if (!cutout.around.empty()) narrow(reach(around, Both, cutout.radius));
    if (!cutout.from.empty()) narrow(reach(from, Down, depth));
    if (!cutout.to.empty()) narrow(reach(to, Up, depth));
    if (cutout.depth && cutout.from.empty() && cutout.to.empty()) narrow(reach(outputs(), Up, depth));
    return kept;
  }

  void keep_frames_and_rows(std::vector<bool>& kept) const {
    for (size_t i = kept.size(); i-- > 1;) {
      if (kept[i]) kept[outline_.parts[i].parent] = true;
    }
    for (const Wire& wire : outline_.wires) {
      if (kept[wire.to] && outline_.parts[wire.from].is_folded) kept[wire.from] = true;
    }
  }

  /// Adds a stub for each value that comes from a part that was cut, and one for each value that goes to such
  /// parts.
  void add_stubs() {
    std::map<std::tuple<uint32_t, uint32_t, bool>, std::pair<uint32_t, size_t>> stubs;
    std::vector<Wire> wires;
    for (Wire wire : outline_.wires) {
      const bool comes_in = outline_.parts[wire.from].is_cut;
      const bool goes_on = outline_.parts[wire.to].is_cut;
      if (goes_on && (comes_in || outline_.parts[wire.from].is_folded)) continue;
      if (comes_in || goes_on) {
        uint32_t& far = comes_in ? wire.from : wire.to;
        auto& [stub, users] = stubs[{wire.from, wire.port, comes_in}];
        if (users++ == 0) {
          const uint32_t parent = comes_in ? 0 : outline_.parts[wire.from].parent;
          stub = outline_.add({.kind = Part::Kind::Stub,
                               .parent = parent,
                               .title = short_name(outline_.parts[far]),
                               .target = outline_.parts[far].op});
        } else if (goes_on) {
          outline_.parts[stub].title = counted(users, "more user");
          continue;
        }
        far = stub;
        wire.is_back = false;
      }
      wires.push_back(wire);
    }
    outline_.wires = std::move(wires);
  }

  Outline& outline_;
  Buckets<> in_;
  Buckets<> out_;
  Buckets<> children_ = outline_.children();
  std::unordered_set<const ir::Op*> excluded_;
};

}  // namespace

void cut_out(Outline& outline, const Cutout& cutout) { Cutter(outline).run(cutout); }

}  // namespace irscope::scene
