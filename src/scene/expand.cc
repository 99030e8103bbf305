#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <queue>
#include <unordered_set>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "scene/card.h"
#include "scene/height.h"
#include "scene/summary.h"

namespace irscope::scene {
namespace {

/// Fewer boxes than this say too little, so a level is opened even if that makes the picture crowded.
constexpr size_t kTooFewBoxes = 8;

/// With fewer boxes than this, there is room for frames that say less, such as those of a single layer.
constexpr size_t kSparseBoxes = 24;
constexpr size_t kMostBoxes = 100;
/// About four screens.
constexpr int32_t kReadableHeight = 3700;
/// A frame of many boxes that takes more values than this would open into a tangle of lines.
constexpr size_t kMostValuesIn = 10;
/// In choosing what to open, a matrix product or a convolution weighs as much as this many other ops.
constexpr size_t kWeightOfProduct = 20;

class Opener {
 public:
  explicit Opener(Outline& outline) : outline_(outline), children_(outline.children()) {
    for (Part& part : outline.parts) part.is_open = false;
    open(0);
  }

  /// Opens every instance as the one that is shown, inner likes first.
  void copy_to_instances() {
    for (size_t index = outline_.likes.size(); index-- > 0;) {
      const LikeLayers& like = outline_.likes[index];
      for (const std::vector<uint32_t>& instance : like.instances) {
        for (size_t i = 0; i < instance.size(); ++i)
          outline_.parts[instance[i]].is_open = outline_.parts[like.instances[like.shown][i]].is_open;
      }
    }
  }

  void open_to_depth(size_t depth) {
    for (; depth > 0 && !closed_.empty(); --depth) {
      for (uint32_t frame : std::exchange(closed_, {})) open(frame);
    }
  }

  /// Opens control flow and the frames around marked ops first, and then the body of the model.
  void open_while_readable() {
    if (outline_.box_count() <= kReadableBoxes) {
      open_levels([&](uint32_t frame) { return is_worth_opening(frame); }, SIZE_MAX / 3);
      return;
    }
    const bool has_marks =
        std::ranges::any_of(outline_.parts, [](const Part& part) { return part.mark != Mark::None; });
    const std::vector<bool> is_wanted = frames_around([](const Part& part) {
      return part.mark != Mark::None ||
             (part.is_frame &&
              (part.is_loop || part.op_kind() == ir::OpKind::Loop || part.op_kind() == ir::OpKind::Branch));
    });
    open_levels([&](uint32_t frame) { return is_wanted[frame]; }, (has_marks ? 2 : 1) * kMostBoxes);
    open_heaviest();
  }

  void open_named(const std::vector<std::string>& names) {
    std::vector<bool> is_named(outline_.parts.size());
    for (const std::string& name : names) {
      bool found = false;
      for (size_t i = 1; i < is_named.size(); ++i) {
        if (outline_.parts[i].is_frame && outline_.parts[i].is_shown() && has_name(outline_.parts[i], name))
          is_named[i] = found = true;
      }
      if (!found)
        throw Error(fmt::format(
            "--expand: no frame is called '{}'; give all, none, a depth, or a title from the picture", name));
    }
    const std::vector<bool> is_wanted =
        frames_around([&](const Part& part) { return is_named[&part - outline_.parts.data()]; });
    while (!closed_.empty()) {
      for (uint32_t frame : std::exchange(closed_, {})) {
        for (uint32_t outer = frame; outer != 0 && !is_named[frame]; outer = outline_.parts[outer].parent)
          is_named[frame] = is_named[outer];
        if (is_named[frame] || is_wanted[frame]) open(frame);
      }
    }
  }

 private:
  static bool has_name(const Part& frame, std::string_view name) {
    const size_t begin = std::min(name.find_first_not_of('/'), name.size());
    const std::string_view path = name.substr(begin, name.find_last_not_of('/') + 1 - begin);
    if (title_of(frame) == name || (frame.op != nullptr && frame.op->name == name)) return true;
    return frame.kind == Part::Kind::Scope &&
           contains(fmt::format("/{}/", frame.scope), fmt::format("/{}/", path));
  }

  bool is_worth_opening(uint32_t frame) const {
    return !is_per_element(outline_.parts[frame]) && outline_.parts[frame].kind != Part::Kind::Gathered;
  }

  /// What a frame holds.
  struct Contents {
    size_t ops = 0;
    size_t products = 0;
    uint64_t types = 0;  // A hash of the multiset of op types.
    size_t copies = 1;   // How many instances it is drawn for, with those of the frames around it.

    size_t weight() const { return (ops + kWeightOfProduct * products) * copies; }
  };

  std::vector<Contents> contents_of_frames() const {
    std::vector<Contents> all(outline_.parts.size());
    const std::vector<uint32_t> order = Outline::subtree(children_, 0);
    for (size_t i = order.size(); i-- > 1;) {
      const Part& part = outline_.parts[order[i]];
      const bool is_product =
          part.op_kind() == ir::OpKind::MatMul || part.op_kind() == ir::OpKind::Convolution;
      Contents& outer = all[part.parent];
      outer.ops += all[order[i]].ops + 1;
      outer.products += all[order[i]].products + (is_product ? 1 : 0);
      outer.types += all[order[i]].types + (part.op != nullptr ? mix(part.op->type.hash(), 1) : 0);
    }
    for (uint32_t index : order) {
      const Part& part = outline_.parts[index];
      all[index].copies =
          all[part.parent].copies * (part.like != kNone ? outline_.likes[part.like].instances.size() : 1);
    }
    return all;
  }

  /// How far the picture may exceed its limits, to show enough or to show what a layer is.
  double slack_for(bool is_first_layer) const {
    if (boxes_ < kTooFewBoxes) return 3;
    return boxes_ < kSparseBoxes || is_first_layer ? 1.55 : 1;
  }

  /// Counts the boxes outside the frame from which lines come into it.
  size_t values_into(uint32_t frame, const Buckets<>& wires_into) const {
    const std::vector<uint32_t> inside = Outline::subtree(children_, frame);
    std::vector<bool> is_seen(outline_.parts.size());
    for (uint32_t part : inside) is_seen[part] = true;
    size_t count = 0;
    for (uint32_t part : inside) {
      for (uint32_t wire : wires_into[part]) {
        const uint32_t from = outline_.wires[wire].from;
        count += !is_seen[from] && outline_.parts[from].is_shown() && !outline_.is_gathered(from) ? 1 : 0;
        is_seen[from] = true;
      }
    }
    return count;
  }

  /// Opens the frames that hold the most of the model, for as long as the picture stays readable. Of frames
  /// with the same ops only one is opened, and one with a single product says enough while it is closed.
  void open_heaviest() {
    const std::vector<Contents> contents = contents_of_frames();
    const Buckets<> wires_into = outline_.wires_into();
    HeightEstimate height(outline_);
    std::unordered_set<uint64_t> shown_types;
    bool shows_layer = false;
    std::priority_queue<std::pair<size_t, int64_t>> queue;
    while (!closed_.empty() || !queue.empty()) {
      for (uint32_t frame : std::exchange(closed_, {}))
        queue.emplace(contents[frame].weight(), -int64_t{frame});
      const auto frame = static_cast<uint32_t>(-queue.top().second);
      queue.pop();
      Part& part = outline_.parts[frame];
      const bool says_little = (contents[frame].products < 2 && contents[0].products > 1) || is_fusion(part);
      const bool is_wrapper = contents[frame].types == contents[part.parent].types || part.like != kNone;
      const bool is_shown_already =
          shown_types.contains(contents[frame].types) && contents[frame].types != contents[part.parent].types;
      if (!is_worth_opening(frame) ||
          (boxes_ >= kSparseBoxes && ((says_little && !is_wrapper) || is_shown_already)))
        continue;
      const bool is_first_layer = part.like != kNone && !shows_layer;
      const double slack = slack_for(is_first_layer);
      if (static_cast<double>(boxes_ + boxes_inside(frame) - 1) > kMostBoxes * slack) continue;
      if (boxes_ >= kTooFewBoxes && boxes_inside(frame) > kSparseBoxes / 2 &&
          values_into(frame, wires_into) > kMostValuesIn)
        continue;
      part.is_open = true;
      part.is_open = height.pixels() <= kReadableHeight * slack;
      if (!part.is_open) continue;
      open(frame);
      shows_layer |= part.like != kNone;
      shown_types.insert(contents[frame].types);
    }
  }

  /// An op's regions open with it.
  void open(uint32_t frame) {
    outline_.parts[frame].is_open = true;
    boxes_ += children_[frame].size() - 1;
    for (uint32_t child : children_[frame]) {
      if (is_spare_instance(outline_, child)) {
        --boxes_;
      } else if (outline_.parts[child].kind == Part::Kind::Region) {
        open(child);
      } else if (outline_.parts[child].is_frame) {
        closed_.push_back(child);
      }
    }
  }

  size_t boxes_inside(uint32_t frame) const {
    size_t count = 0;
    for (uint32_t child : children_[frame]) {
      if (!is_spare_instance(outline_, child))
        count += outline_.parts[child].kind == Part::Kind::Region ? boxes_inside(child) : 1;
    }
    return std::max<size_t>(count, 1);
  }

  /// The parts that pass `test`, and every frame around them.
  template <class Test>
  std::vector<bool> frames_around(Test test) const {
    std::vector<bool> found(outline_.parts.size());
    for (uint32_t i = 1; i < found.size(); ++i) {
      if (!outline_.parts[i].is_shown() || !test(outline_.parts[i])) continue;
      for (uint32_t at = i; !found[at]; at = outline_.parts[at].parent) found[at] = true;
    }
    return found;
  }

  template <class Test>
  void open_levels(Test test, size_t budget) {
    while (true) {
      const auto chosen = std::stable_partition(closed_.begin(), closed_.end(), std::not_fn(test));
      const std::vector<uint32_t> level(chosen, closed_.end());
      size_t after = boxes_;
      for (uint32_t frame : level) after += boxes_inside(frame) - 1;
      if (level.empty() || after > (boxes_ < kTooFewBoxes ? 3 * budget : budget)) return;
      closed_.erase(chosen, closed_.end());
      for (uint32_t frame : level) open(frame);
    }
  }

  Outline& outline_;
  Buckets<> children_;
  std::vector<uint32_t> closed_;  // The closed frames that are visible.
  size_t boxes_ = 1;
};

}  // namespace

void open_frames(Outline& outline, const Expand& expand) {
  if (expand.mode == Expand::Mode::All) return;
  Opener opener(outline);
  if (expand.mode == Expand::Mode::Auto) opener.open_while_readable();
  if (expand.mode == Expand::Mode::Depth) opener.open_to_depth(expand.depth);
  if (expand.mode == Expand::Mode::Named) opener.open_named(expand.names);
  opener.copy_to_instances();
}

}  // namespace irscope::scene
