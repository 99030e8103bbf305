#include "scene/height.h"

#include <algorithm>

namespace irscope::scene {
namespace {

// Each of these includes the space for the lines below it.
constexpr int32_t kBoxHeight = 66;
constexpr int32_t kClosedFrameHeight = 84;
constexpr int32_t kFrameBorders = 46;
constexpr int32_t kOperandHeight = 14;

}  // namespace

bool is_spare_instance(const Outline& outline, uint32_t part) {
  if (outline.parts[part].like == kNone) return false;
  const LikeLayers& like = outline.likes[outline.parts[part].like];
  return like.instances[like.shown][0] != part;
}

HeightEstimate::HeightEstimate(const Outline& outline) : outline_(outline), rows_(outline.parts.size()) {
  for (Siblings& siblings : siblings_of_frames(outline)) {
    const uint32_t frame = siblings.frame;
    levels_[frame].siblings = std::move(siblings);
  }
  for (const Wire& wire : outline.wires) rows_[wire.to] += outline.parts[wire.from].is_folded ? 1 : 0;
}

int32_t HeightEstimate::height_of(uint32_t index) {
  const Part& part = outline_.parts[index];
  if (is_spare_instance(outline_, index)) return 0;
  if (!part.is_frame) return kBoxHeight + kOperandHeight * static_cast<int32_t>(rows_[index]);
  const auto found = levels_.find(index);
  if (!part.is_open || found == levels_.end()) return kClosedFrameHeight;
  auto& [siblings, order, users] = found->second;
  if (order.empty()) {
    std::ranges::sort(siblings.needs);
    siblings.needs.erase(std::ranges::unique(siblings.needs).begin(), siblings.needs.end());
    order = siblings.topological_order();
    users = siblings.users();
  }
  std::vector<int32_t> tops(order.size());
  int32_t tallest = 0;
  for (uint32_t i : order) {
    const int32_t bottom = tops[i] + height_of(siblings.parts[i]);
    for (uint32_t user : users[i]) tops[user] = std::max(tops[user], bottom);
    tallest = std::max(tallest, bottom);
  }
  return tallest + kFrameBorders;
}

}  // namespace irscope::scene
