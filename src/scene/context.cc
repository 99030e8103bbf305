#include <algorithm>

#include "base/disjoint_sets.h"
#include "scene/convex.h"
#include "scene/merge.h"

namespace irscope::scene {
namespace {

/// Finds the marked parts, those within `context` wires of one, and the frames around them all.
std::vector<bool> near_changes(const Outline& outline, size_t context, const std::vector<bool>& is_repeat) {
  const Buckets<> neighbours(outline.parts.size(), [&](auto add) {
    for (const Wire& wire : outline.wires) {
      if (outline.parts[wire.from].is_folded || is_repeat[wire.from] || is_repeat[wire.to]) continue;
      add(wire.from, wire.to);
      add(wire.to, wire.from);
    }
  });
  std::vector<bool> is_near(outline.parts.size());
  std::vector<std::pair<uint32_t, size_t>> queue;
  for (const Wire& wire : outline.wires) {  // Only the wiring may have changed, as with an output's.
    if (wire.mark != Mark::None && outline.parts[wire.from].mark == Mark::None &&
        outline.parts[wire.to].mark == Mark::None)
      is_near[wire.from] = is_near[wire.to] = true;
  }
  for (uint32_t part = 0; part < is_near.size(); ++part) {
    is_near[part] = is_near[part] || (outline.parts[part].mark != Mark::None && !is_repeat[part]);
    if (is_near[part]) queue.emplace_back(part, 0);
  }
  for (size_t i = 0; i < queue.size() && queue[i].second < context; ++i) {
    for (uint32_t next : neighbours[queue[i].first]) {
      if (!is_near[next]) queue.emplace_back(next, queue[i].second + 1);
      is_near[next] = true;
    }
  }
  is_near[0] = true;
  for (const auto& [part, distance] : queue) {
    for (uint32_t frame = outline.parts[part].parent; !is_near[frame]; frame = outline.parts[frame].parent)
      is_near[frame] = true;
  }
  return is_near;
}

/// Marks the closed frames that hide a repeated change. Returns for each part whether it is or holds one.
std::vector<bool> mark_frames_with(Outline& outline, const std::vector<bool>& is_repeat) {
  std::vector<bool> has_repeat(is_repeat.size());
  for (uint32_t part = 0; part < is_repeat.size(); ++part) {
    for (uint32_t at = part; is_repeat[part] && !has_repeat[at]; at = outline.parts[at].parent) {
      has_repeat[at] = true;
      Part& frame = outline.parts[at];
      if (frame.is_frame && !frame.is_open && frame.mark == Mark::None) frame.mark = Mark::Changed;
    }
  }
  return has_repeat;
}

}  // namespace

void fold_unchanged(Outline& outline, size_t context, const std::vector<bool>& is_repeat) {
  const std::vector<bool> is_near = near_changes(outline, context, is_repeat);
  for (size_t part = 0; part < is_near.size(); ++part) outline.parts[part].is_open = is_near[part];
  const std::vector<bool> has_repeat = mark_frames_with(outline, is_repeat);
  for (const Siblings& siblings : siblings_of_frames(outline)) {
    if (!is_near[siblings.frame]) continue;
    const auto is_far = [&](uint32_t i) {
      const Part& part = outline.parts[siblings.parts[i]];
      return !is_near[siblings.parts[i]] && !part.is_terminal() && part.kind != Part::Kind::Region;
    };
    DisjointSets stretches(siblings.parts.size());
    for (const auto& [first, second] : siblings.needs) {
      if (is_far(first) && is_far(second)) stretches.unite(first, second);
    }
    std::vector<uint32_t> labels(siblings.parts.size());
    for (uint32_t i = 0; i < labels.size(); ++i) labels[i] = is_far(i) ? stretches.find(i) : kNone;
    const ConvexGroups groups = convex_groups(siblings, labels);
    for (Siblings& stretch : siblings.split(groups.group_of, groups.labels.size())) {
      if (stretch.parts.size() < 2) continue;
      const bool has_changes =
          std::ranges::any_of(stretch.parts, [&](uint32_t part) { return has_repeat[part]; });
      enclose(outline, stretch, Part::Kind::Stretch, has_changes ? "more of the same changes" : "unchanged");
      if (has_changes) outline.parts[stretch.frame].mark = Mark::Changed;
      outline.parts[stretch.frame].is_open = false;
    }
  }
}

}  // namespace irscope::scene
