#include "scene/view.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/hash.h"
#include "scene/card.h"
#include "scene/height.h"

namespace irscope::scene {

void name_frames(Outline& outline) {
  std::unordered_set<uint32_t> taken = {0};
  std::unordered_map<uint64_t, uint32_t> namesakes;
  for (uint32_t index : Outline::subtree(outline.children(), 0)) {
    Part& part = outline.parts[index];
    if (index == 0 || !part.is_frame || part.kind == Part::Kind::Lane) continue;
    const uint64_t name_hash = mix(outline.parts[part.parent].key, hash_bytes(short_name(part)));
    do {
      part.key = static_cast<uint32_t>(mix(name_hash, namesakes[name_hash]++));
    } while (!taken.insert(part.key).second);
  }
}

void set_frames(Outline& outline, std::span<const uint32_t> open, std::span<const uint32_t> closed) {
  const std::unordered_set<uint32_t> opened(open.begin(), open.end());
  const std::unordered_set<uint32_t> shut(closed.begin(), closed.end());
  for (Part& part : outline.parts) {
    if (part.key == 0) continue;
    const bool opens_with_owner = part.kind == Part::Kind::Region && !outline.is_diff;
    part.is_open =
        !shut.contains(part.key) && (part.is_open || opens_with_owner || opened.contains(part.key));
  }
}

uint32_t part_showing(const Outline& outline, const ir::Module& module, ir::OpId op) {
  const auto found = std::ranges::find(outline.parts, &module[op], &Part::op);
  if (found == outline.parts.end() || found->is_cut) return kNone;
  auto part = static_cast<uint32_t>(found - outline.parts.begin());
  while (outline.parts[part].is_folded) {
    const auto wire = std::ranges::find(outline.wires, part, &Wire::from);
    if (wire == outline.wires.end()) return kNone;
    part = wire->to;
  }
  return part;
}

void show_instances(Outline& outline, std::span<const uint32_t> keys) {
  for (LikeLayers& like : outline.likes) {
    for (uint32_t key : keys) {
      const auto found = std::ranges::find(like.instances, key,
                                           [&](const auto& parts) { return outline.parts[parts[0]].key; });
      if (found != like.instances.end()) like.shown = found - like.instances.begin();
    }
  }
}

void reveal(Outline& outline, uint32_t part, Revealed& revealed) {
  for (uint32_t at = part; at != 0; at = outline.parts[at].parent) {
    Part& frame = outline.parts[at];
    if (at != part && !std::exchange(frame.is_open, true)) revealed.opened.push_back(frame.key);
    if (!is_spare_instance(outline, at)) continue;
    LikeLayers& like = outline.likes[frame.like];
    like.shown = std::ranges::find(like.instances, at, [](const auto& parts) { return parts[0]; }) -
                 like.instances.begin();
    revealed.shown.push_back(frame.key);
  }
}

uint32_t shown_twin(const Outline& outline, uint32_t part) {
  for (const LikeLayers& like : outline.likes) {
    for (const std::vector<uint32_t>& instance : like.instances) {
      const auto found = std::ranges::find(instance, part);
      if (found != instance.end()) part = like.instances[like.shown][found - instance.begin()];
    }
  }
  return part;
}

uint32_t shape_showing(const Outline& outline, const Picture& picture, uint32_t part) {
  for (; part != 0; part = outline.parts[part].parent) {
    const auto found = std::ranges::find(picture.shapes, part, &Shape::part);
    if (found != picture.shapes.end()) return found - picture.shapes.begin();
  }
  return kNone;
}

void show_types(Outline& outline, const ir::Module& module, std::span<const ir::Type* const> types) {
  const std::span<const ir::Value> values = module.values();
  const auto type_of = [&](const ir::Value* value) {
    const bool is_of_module =
        std::greater_equal()(value, values.data()) && std::less()(value, values.data() + values.size());
    return is_of_module ? types[value - values.data()] : nullptr;
  };
  for (Wire& wire : outline.wires) {
    const ir::Type* type = type_of(wire.value);
    if (type == nullptr || !type->ranked) {  // A tuple: the user knows which element of it this is.
      type = type_of(wire.used);
      if (wire.element != kNone)
        type =
            type != nullptr && wire.element < type->elements.size() ? type->elements[wire.element] : nullptr;
    }
    if (type != nullptr && (type->ranked || wire.type == nullptr)) wire.type = type;
  }
}

void sum_up_closed_frames(Outline& outline) {
  const std::vector<uint32_t> order = Outline::subtree(outline.children(), 0);
  std::vector<bool> has_change(outline.parts.size());
  for (size_t i = order.size(); i-- > 1;) {
    Part& part = outline.parts[order[i]];
    if (has_change[order[i]] && !part.is_open && part.mark == Mark::None) part.mark = Mark::Changed;
    if (has_change[order[i]] || part.mark > Mark::Focus) has_change[part.parent] = true;
    outline.parts[part.parent].tint = outline.parts[part.parent].tint.joined(part.tint);
  }
}

}  // namespace irscope::scene
