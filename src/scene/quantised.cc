#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scene/outline.h"

namespace irscope::scene {
namespace {

using ir::Quantising;

Quantising step_of(const Part& part) {
  if (part.op == nullptr || !part.is_shown() || part.is_frame || part.mark != Mark::None)
    return Quantising::None;
  return part.module->dialect().quantising(*part.op);
}

class PairFinder {
 public:
  explicit PairFinder(Outline& outline)
      : outline_(outline), in_(outline.wires_into()), out_(outline.wires_out_of()) {}

  void bypass(uint32_t quantise) {
    const auto leads_to_pair = [&](uint32_t index) {
      const Wire& wire = outline_.wires[index];
      return wire.slot == 0 && step_of(outline_.parts[wire.to]) == Quantising::Dequantises &&
             data_into(wire.to) != nullptr && shown_user(wire.to) != nullptr;
    };
    if (data_into(quantise) == nullptr || out_[quantise].empty() ||
        !std::ranges::all_of(out_[quantise], leads_to_pair))
      return;
    const Wire data = *data_into(quantise);
    if (data.note != kNone || outline_.is_gathered(data.from)) return;
    outline_.wire_notes.push_back(mark_of(quantise));
    outline_.parts[quantise].is_folded = true;
    for (uint32_t between : out_[quantise]) {
      const uint32_t dequantise = outline_.wires[between].to;
      Wire tie = *shown_user(dequantise);
      tie.is_unseen = true;
      for (uint32_t index : out_[dequantise]) {
        Wire& wire = outline_.wires[index];
        wire.from = data.from;
        wire.port = data.port;
        wire.note = outline_.wire_notes.size() - 1;
      }
      outline_.wires.push_back(tie);
      outline_.parts[dequantise].is_folded = true;
    }
  }

 private:
  /// The wire into the first operand, if it is the only one that is drawn. A scale that is computed needs a
  /// box.
  const Wire* data_into(uint32_t part) const {
    const Wire* data = nullptr;
    for (uint32_t index : in_[part]) {
      const Wire& wire = outline_.wires[index];
      if (outline_.parts[wire.from].is_folded) continue;
      if (wire.slot != 0 || wire.is_back || data != nullptr) return nullptr;
      data = &wire;
    }
    return data;
  }

  const Wire* shown_user(uint32_t part) const {
    const Wire* found = nullptr;
    for (uint32_t index : out_[part]) {
      const Wire& wire = outline_.wires[index];
      if (wire.is_control() || wire.is_back) return nullptr;
      if (found == nullptr && outline_.parts[wire.to].is_shown()) found = &wire;
    }
    return found;
  }

  /// Returns text such as "Q/DQ int8, scale 0.0059".
  std::string mark_of(uint32_t quantise) const {
    const ir::Type* stored = outline_.wires[out_[quantise][0]].type;
    std::string scale;
    for (uint32_t index : in_[quantise]) {
      const Wire& wire = outline_.wires[index];
      const ir::Tensor* data = wire.value != nullptr ? wire.value->data : nullptr;
      if (data == nullptr) continue;
      if (wire.slot == 1 && data->elements.size() == 1)
        scale = fmt::format(", scale {:.3g}", data->elements[0].as_real());
      if (wire.slot == 2 && stored == nullptr && data->type != nullptr && data->type->dtype != "int32")
        stored = data->type;
    }
    return printable("Q/DQ" + (stored != nullptr ? " " + stored->dtype.string() : "") + scale);
  }

  Outline& outline_;
  Buckets<> in_;
  Buckets<> out_;
};

}  // namespace

void mark_quantised(Outline& outline) {
  std::optional<PairFinder> finder;
  for (uint32_t part = 1; part < outline.parts.size(); ++part) {
    if (step_of(outline.parts[part]) != Quantising::Quantises) continue;
    if (!finder) finder.emplace(outline);
    finder->bypass(part);
  }
}

}  // namespace irscope::scene
