#include "workspace/sums.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace irscope::workspace {
namespace {

const table::Cell* first_number(const table::Table& table, size_t column) {
  const auto found = std::ranges::find_if(
      table.rows, [&](const auto& row) { return table::number_in(row[column]).has_value(); });
  return found != table.rows.end() ? &(*found)[column] : nullptr;
}

/// Where the figures of a part go.
struct Owner {
  uint32_t box = kNone;       // The part that is seen for it.
  uint32_t instance = kNone;  // The frame of the innermost instance that it is in.
  bool is_inside = false;     // The box is a closed frame around it.
};

std::vector<Owner> owners_of(const scene::Outline& outline, const Buckets<>& children) {
  std::vector<uint32_t> twins(outline.parts.size());
  for (uint32_t part = 0; part < twins.size(); ++part) twins[part] = part;
  // Inner likes go first, so that the twin of a twin is already known.
  for (size_t index = outline.likes.size(); index-- > 0;) {
    const scene::LikeLayers& like = outline.likes[index];
    for (const std::vector<uint32_t>& instance : like.instances) {
      for (size_t i = 0; i < instance.size(); ++i) twins[instance[i]] = twins[like.instances[like.shown][i]];
    }
  }
  std::vector<Owner> owners(outline.parts.size());
  for (uint32_t part : scene::Outline::subtree(children, 0)) {
    const Owner outer = owners[outline.parts[part].parent];
    if (part != 0 && (outer.is_inside || !outline.parts[outer.box].is_open)) {
      owners[part] = {outer.box, outer.instance, true};
    } else {
      owners[part] = {twins[part], outline.parts[part].like != kNone ? part : outer.instance};
    }
  }
  return owners;
}

}  // namespace

std::vector<uint32_t> homes_of(const scene::Outline& outline, const Buckets<>& children) {
  const Buckets<> wires_into = outline.wires_into();
  std::vector<uint32_t> homes(outline.parts.size(), kNone);
  std::vector<uint32_t> order = scene::Outline::subtree(children, 0);
  for (uint32_t part : order) homes[part] = part;
  for (size_t i = 0; i < order.size(); ++i) {
    for (uint32_t wire : wires_into[order[i]]) {
      const uint32_t from = outline.wires[wire].from;
      if (homes[from] != kNone || !outline.parts[from].is_folded) continue;
      homes[from] = homes[order[i]];
      order.push_back(from);
    }
  }
  return homes;
}

bool is_additive(const table::Table& table, size_t column) {
  const std::string& name = table.columns[column];
  return ir::is_among(name, "time macs other computation memory bytes elements share calls ops") ||
         name == "time added";
}

std::string figure_text(const table::Table& table, size_t column, double number) {
  const auto* figure = std::get_if<table::Figure>(first_number(table, column));
  if (figure == nullptr) return with_commas(std::llround(std::min(number, 9e18)));
  return table::Figure{number, figure->unit == table::Unit::Bar ? table::Unit::Share : figure->unit}.text();
}

std::map<uint32_t, Sum> sums_of(const scene::Outline& outline, const ir::Module& module,
                                const table::Table& table, size_t column) {
  const Buckets<> children = outline.children();
  const std::vector<uint32_t> homes = homes_of(outline, children);
  const std::vector<Owner> owners = owners_of(outline, children);
  // An op of a function has a part for each call, and its row has the total of all, so they share it.
  const Buckets<> parts_of(module.ops().size(), [&](auto add) {
    for (uint32_t i = 0; i < homes.size(); ++i) {
      const scene::Part& part = outline.parts[i];
      if (part.op != nullptr && part.module == &module && homes[i] != kNone)
        add(module.id(*part.op).index, homes[i]);
    }
  });
  std::map<uint32_t, Sum> sums;
  const auto add = [&](uint32_t box, uint32_t instance, double number) {
    sums[box].total += number;
    if (instance != kNone) sums[box].by_instance[instance] += number;
  };
  const auto add_to_owners = [&](const Owner& owner, double number) {
    if (owner.is_inside || owner.instance != kNone) add(owner.box, owner.instance, number);
    // The frame of an instance that is open gets the sum of all in it.
    for (uint32_t frame = owner.instance; frame != kNone;
         frame = owners[outline.parts[frame].parent].instance) {
      if (owners[frame].box != owner.box) add(owners[frame].box, frame, number);
    }
  };
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const std::optional<double> number = table::number_in(table.rows[row][column]);
    size_t count = 0;
    for (uint32_t op : table.ops[row]) count += parts_of[op].size();
    if (!number || count == 0) continue;
    const double share = *number / static_cast<double>(count);
    for (uint32_t op : table.ops[row]) {
      for (uint32_t part : parts_of[op]) {
        add_to_owners(owners[part], share);
      }
    }
  }
  return sums;
}

std::vector<std::vector<uint32_t>> ops_in_frames(const scene::Outline& outline, const ir::Module& module,
                                                 std::span<const uint32_t> frames) {
  const Buckets<> children = outline.children();
  const std::vector<uint32_t> homes = homes_of(outline, children);
  std::vector<uint32_t> frame_of(homes.size(), kNone);
  for (uint32_t i = 0; i < frames.size(); ++i) {
    for (uint32_t part : scene::Outline::subtree(children, frames[i])) frame_of[part] = i;
  }
  std::vector<std::vector<uint32_t>> ops(frames.size());
  for (uint32_t i = 0; i < homes.size(); ++i) {
    const scene::Part& part = outline.parts[i];
    if (part.op != nullptr && part.module == &module && homes[i] != kNone && frame_of[homes[i]] != kNone)
      ops[frame_of[homes[i]]].push_back(module.id(*part.op).index);
  }
  return ops;
}

}  // namespace irscope::workspace
