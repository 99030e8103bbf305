#include <algorithm>
#include <map>

#include "base/error.h"
#include "scene/outline.h"

namespace irscope::scene {
namespace {

using Signal = std::pair<bool, int64_t>;

void add_link(Outline& outline, uint32_t from, uint32_t to, std::string note) {
  outline.wires.push_back({.from = from,
                           .port = kNone,
                           .to = to,
                           .note = static_cast<uint32_t>(outline.wire_notes.size()),
                           .mark = Mark::Focus});
  outline.wire_notes.push_back(std::move(note));
}

void add_event_wires(Outline& outline, const std::vector<uint32_t>& parts,
                     const std::vector<ir::StreamRole>& roles) {
  std::map<Signal, std::array<std::vector<uint32_t>, 2>> signals;
  std::map<int64_t, uint32_t> firsts;
  for (uint32_t part : parts) {
    const ir::StreamRole& role = roles[part];
    if (role.kind == ir::StreamRole::Kind::Send || role.kind == ir::StreamRole::Kind::Recv)
      signals[{role.is_notification, role.event}][role.kind == ir::StreamRole::Kind::Send ? 0 : 1].push_back(
          part);
    if (const ir::Op* op = outline.parts[part].op; op != nullptr && op->stream)
      firsts.try_emplace(*op->stream, part);
  }
  for (const auto& [signal, sides] : signals) {
    for (size_t i = 0; i < std::min(sides[0].size(), sides[1].size()); ++i)
      add_link(outline, sides[0][i], sides[1][i], "event " + std::to_string(signal.second));
  }
  for (uint32_t part : parts) {
    for (int64_t stream : roles[part].started) {
      if (firsts.contains(stream)) add_link(outline, part, firsts[stream], "starts");
    }
  }
}

}  // namespace

void group_streams(Outline& outline) {
  std::vector<uint32_t> parts;
  std::vector<ir::StreamRole> roles(outline.parts.size());
  bool has_order = true;
  bool has_streams = false;
  for (uint32_t i = 1; i < outline.parts.size(); ++i) {
    Part& part = outline.parts[i];
    part.is_cut |= part.is_frame && part.op == nullptr;
    part.is_frame = false;
    if (!part.is_shown()) continue;
    parts.push_back(i);
    if (part.op == nullptr) continue;
    roles[i] = part.module->stream_role(part.module->id(*part.op));
    has_order &= part.op->order.has_value();
    has_streams |= part.op->stream.has_value();
  }
  if (!has_streams) throw Error("no op of this graph has a stream, so there are no lanes to draw");
  std::ranges::stable_sort(parts, {}, [&](uint32_t i) {
    const Part& part = outline.parts[i];
    if (part.op == nullptr) return part.kind == Part::Kind::Value ? int64_t{-1} : INT64_MAX;
    return has_order ? int64_t{*part.op->order} : roles[i].order;
  });
  std::map<int32_t, uint32_t> lanes;
  for (uint32_t position = 0; position < parts.size(); ++position) {
    const ir::Op* op = outline.parts[parts[position]].op;
    const int32_t stream = op != nullptr ? std::max(op->stream.value_or(-1), -1) : -1;
    const auto [lane, is_new] = lanes.try_emplace(stream);
    if (is_new) {
      lane->second = outline.add({.kind = Part::Kind::Lane,
                                  .title = stream < 0 ? "no stream" : "stream " + std::to_string(stream),
                                  .is_frame = true});
      outline.parts[lane->second].order = stream + 1U;
    }
    outline.parts[parts[position]].parent = lane->second;
    outline.parts[parts[position]].order = position;
  }
  add_event_wires(outline, parts, roles);
  outline.has_lanes = true;
}

}  // namespace irscope::scene
