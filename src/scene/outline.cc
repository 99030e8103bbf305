#include "scene/outline.h"

#include <algorithm>

namespace irscope::scene {

bool Part::is_terminal() const {
  if (kind != Kind::Op) return !is_frame || kind == Kind::Gathered;
  return op->kind == ir::OpKind::Input || op->kind == ir::OpKind::Output || op->kind == ir::OpKind::Yield ||
         (is_loop && !is_frame);
}

uint32_t Outline::add(Part part) {
  if (part.order == 0) part.order = parts.size();
  parts.push_back(std::move(part));
  return parts.size() - 1;
}

std::pair<uint32_t, bool> Outline::id_of(const ir::Value* value) const {
  for (const ir::Module* module : {earlier, parts[0].module}) {
    if (module == nullptr) continue;
    const std::span<const ir::Value> values = module->values();
    if (!std::less()(value, values.data()) && std::less()(value, values.data() + values.size()))
      return {value - values.data(), module == earlier};
  }
  return {kNone, false};
}

Buckets<> Outline::children() const {
  Buckets<> lists(parts.size(), [&](auto add) {
    for (uint32_t i = 1; i < parts.size(); ++i) {
      if (parts[i].is_shown()) add(parts[i].parent, i);
    }
  });
  const auto sort_key = [&](uint32_t part) { return std::pair(parts[part].order, part); };
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!std::ranges::is_sorted(lists[i], {}, sort_key)) std::ranges::sort(lists[i], {}, sort_key);
  }
  return lists;
}

Buckets<> Outline::wires_into() const {
  return {parts.size(), [&](auto add) {
            for (uint32_t i = 0; i < wires.size(); ++i) add(wires[i].to, i);
          }};
}

Buckets<> Outline::wires_out_of() const {
  return {parts.size(), [&](auto add) {
            for (uint32_t i = 0; i < wires.size(); ++i) add(wires[i].from, i);
          }};
}

bool Outline::has_room_in_users(std::span<const uint32_t> wires_out) const {
  return !wires_out.empty() && std::ranges::none_of(wires_out, [&](uint32_t index) {
    const Wire& wire = wires[index];
    return wire.is_control() || wire.is_back || wire.mark != Mark::None ||
           parts[wire.to].kind == Part::Kind::Stub;
  });
}

std::vector<uint32_t> Outline::subtree(const Buckets<>& children, uint32_t frame) {
  std::vector<uint32_t> order = {frame};
  for (size_t i = 0; i < order.size(); ++i)
    order.insert(order.end(), children[order[i]].begin(), children[order[i]].end());
  return order;
}

size_t Outline::box_count() const {
  return std::ranges::count_if(parts, [](const Part& part) { return part.is_shown() && !part.is_frame; });
}

}  // namespace irscope::scene
