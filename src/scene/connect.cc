#include "scene/connect.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/hash.h"
#include "base/text.h"
#include "scene/card.h"

namespace irscope::scene {
namespace {

/// More values than this between a closed frame and another shape are drawn as one thick line. In a picture
/// that is crowded with lines, the limit is one.
constexpr size_t kMaxParallelLines = 3;
/// More values than this from the boxes of an open frame to a closed one leave that frame as one thick line.
constexpr size_t kMaxLinesFromFrame = 6;
constexpr size_t kMaxLabelLength = 36;
constexpr size_t kMaxSymbolLength = 14;

/// Exporters make up long names for symbolic dims, so those are shortened before the numbers are.
std::string short_shape(const ir::Type* type) {
  return printable(elide(ir::shape_text(type, kMaxSymbolLength), kMaxLabelLength + kMaxSymbolLength));
}

/// Returns the shape, with the logical shape on a second line if a device layout has changed it.
std::string shape_label(const ir::Type* type) {
  std::string text = short_shape(type);
  if (type == nullptr || type->origin == nullptr || !type->origin->ranked) return text;
  std::string origin = short_shape(type->origin);
  if (origin == text || text.empty()) return origin;
  return fmt::format("{} {}\norigin {} {}", text, printable(type->layout), origin,
                     printable(type->origin->layout));
}

using ShapeLabels = std::unordered_map<const ir::Type*, std::string>;

std::string plain_label_of(const Outline& outline, const Wire& wire, EdgeLabels labels, ShapeLabels& known) {
  if (wire.note != kNone && wire.is_control()) return outline.wire_notes[wire.note];
  if (labels == EdgeLabels::None || wire.is_control()) return {};
  const Part& source = outline.parts[wire.from];
  if (wire.is_back && source.is_terminal()) return {};  // The line into the yield has the label.
  const bool is_input = wire.value->role == ir::ValueRole::Input;
  std::string name;
  if (labels != EdgeLabels::Shape || is_input) {
    name =
        printable(elide(wire.value->name.empty() && source.op != nullptr ? source.op->name : wire.value->name,
                        kMaxLabelLength));
  }
  const auto [found, is_new] = known.try_emplace(wire.type);
  if (is_new && labels != EdgeLabels::Name) found->second = shape_label(wire.type);
  const std::string& shape = found->second;
  if (is_input && parse_int(name)) name = '"' + name + '"';
  if (name.empty() || shape.empty()) return name + shape;
  return name + (name.size() + shape.size() > 28 ? "\n" : ": ") + shape;
}

std::string label_of(const Outline& outline, const Wire& wire, EdgeLabels labels, ShapeLabels& known) {
  std::string label = plain_label_of(outline, wire, labels, known);
  if (wire.note == kNone || wire.is_control()) return label;
  return label + (label.empty() ? "" : "\n") + outline.wire_notes[wire.note];
}

class Connector {
 public:
  Connector(const Outline& outline, const std::vector<uint32_t>& shape_of,
            const std::vector<uint32_t>& part_of, EdgeLabels labels)
      : outline_(outline),
        shape_of_(shape_of),
        part_of_(part_of),
        labels_(labels),
        has_later_operand_(part_of.size()),
        first_outlets_(outline.parts.size(), kNone) {}

  Connections run() {
    const std::vector<const Wire*> wires = visible_wires();
    for (const Wire* wire : wires) {
      if (const uint32_t frame = frame_left_by(*wire); frame != kNone)
        ++cables_[mix(frame, shape_of_[wire->to])];
    }
    for (const Wire* wire : wires) {
      if (touches_closed_frame(*wire)) {
        Bundle& bundle = bundles_[pair_key(*wire)];
        ++bundle.count;
        bundle.values += value_key(*wire);
      }
      if (!wire->is_control() && operand_index(*wire) > 0) has_later_operand_[shape_of_[wire->to]] = true;
    }
    out_.connections.reserve(wires.size());
    out_.outlets.reserve(std::min(wires.size(), part_of_.size()));
    const size_t max_parallel = wires.size() > 2 * part_of_.size() ? 1 : kMaxParallelLines;
    for (const Wire* wire : wires) {
      Bundle* bundle = touches_closed_frame(*wire) ? &bundles_[pair_key(*wire)] : nullptr;
      if (bundle == nullptr || bundle->count <= max_parallel) {
        add_line(*wire);
      } else if (!std::exchange(bundle->is_drawn, true)) {
        add_bundle(*wire, *bundle);
      }
    }
    number_outlets();
    return std::move(out_);
  }

 private:
  /// The wires between two shapes.
  struct Bundle {
    size_t count = 0;
    uint64_t values = 0;  // The sum of their keys.
    bool is_drawn = false;
  };

  bool has_room_for_labels(uint32_t shape) const {
    const Part& part = outline_.parts[part_of_[shape]];
    return !part.is_frame || !part.is_open;
  }
  bool is_inside_closed(uint32_t part) const { return part_of_[shape_of_[part]] != part; }
  bool touches_closed_frame(const Wire& wire) const {
    return is_inside_closed(wire.from) || is_inside_closed(wire.to);
  }
  /// For a plain wire into a closed frame, returns the shape of the open frame that it first leaves, or
  /// kNone.
  uint32_t frame_left_by(const Wire& wire) const {
    if (!is_inside_closed(wire.to) || style_key(wire) != 0) return kNone;
    const uint32_t frame = outline_.parts[part_of_[shape_of_[wire.from]]].parent;
    uint32_t outer = wire.to;
    while (outer != frame && outer != 0) outer = outline_.parts[outer].parent;
    return outer == frame ? kNone : shape_of_[frame];
  }
  /// The shape at which a bundle with this wire starts.
  uint32_t source_of(const Wire& wire) const {
    const uint32_t frame = frame_left_by(wire);
    const bool is_cable = frame != kNone && cables_.at(mix(frame, shape_of_[wire.to])) > kMaxLinesFromFrame;
    return is_cable ? frame : shape_of_[wire.from];
  }
  uint64_t pair_key(const Wire& wire) const {
    return mix(mix(source_of(wire), shape_of_[wire.to]), style_key(wire));
  }
  static uint64_t style_key(const Wire& wire) {
    return static_cast<uint64_t>(style_of(wire)) * 16 + static_cast<uint64_t>(wire.mark);
  }
  static uint64_t value_key(const Wire& wire) {
    return mix(mix(wire.from, wire.port), mix(style_key(wire), wire.is_control() ? kNone : wire.note));
  }

  static uint32_t operand_index(const Wire& wire) { return wire.element != kNone ? wire.element : wire.slot; }

  static Line::Style style_of(const Wire& wire) {
    if (wire.is_control()) return Line::Style::Control;
    return wire.is_back ? Line::Style::Back : Line::Style::Data;
  }

  /// Lists the wires to draw. A value enters a closed frame once, however many ops use it there. An operand
  /// that several branches of a closed frame can supply leaves it once.
  std::vector<const Wire*> visible_wires() const {
    std::vector<const Wire*> wires;
    std::unordered_set<uint64_t> seen;
    for (const Wire& wire : outline_.wires) {
      const uint32_t from = shape_of_[wire.from];
      const uint32_t to = shape_of_[wire.to];
      if (from == kNone || to == kNone || (from == to && touches_closed_frame(wire))) continue;
      if (outline_.is_set_aside(wire.from) || outline_.is_set_aside(wire.to)) continue;
      if (is_inside_closed(wire.to) && !seen.insert(mix(value_key(wire), to)).second) continue;
      const uint64_t operand = mix(mix(mix(wire.to, wire.slot), mix(wire.element, from)), style_key(wire));
      if (is_inside_closed(wire.from) && !seen.insert(operand).second) continue;
      wires.push_back(&wire);
    }
    return wires;
  }

  /// Returns the slot for the wire's outlet, which holds kNone at first. Most wires are an op's first result,
  /// which needs no hashing.
  uint32_t& outlet_of(const Wire& wire) {
    if (wire.port == 0 && style_key(wire) == 0 && wire.note == kNone) return first_outlets_[wire.from];
    return outlets_.try_emplace(value_key(wire), kNone).first->second;
  }

  void add_line(const Wire& wire) {
    const uint32_t from = shape_of_[wire.from];
    const uint32_t to = shape_of_[wire.to];
    uint32_t& outlet = outlet_of(wire);
    if (outlet == kNone) {
      outlet = out_.outlets.size();
      out_.outlets.push_back(
          {from, kNone, has_room_for_labels(from) ? label_of(outline_, wire, labels_, shape_labels_) : "",
           &wire});
    }
    Connection connection{{.from = from, .to = to, .style = style_of(wire), .mark = wire.mark}, outlet};
    std::tie(connection.line.value, connection.line.is_earlier) = outline_.id_of(wire.value);
    if (!is_inside_closed(wire.to)) {
      const Part& user = outline_.parts[wire.to];

      connection.line.slot = wire.slot;
      if (!user.is_frame && has_later_operand_[to] && has_ordered_operands(user))
        connection.digit = operand_index(wire);
    }
    out_.connections.push_back(connection);
  }

  /// Bundles of the same values share an outlet, as the lines of one value do.
  void add_bundle(const Wire& wire, const Bundle& bundle) {
    const uint32_t from = source_of(wire);
    const auto [found, is_new] = outlets_.try_emplace(mix(bundle.values, bundle.count), out_.outlets.size());
    if (is_new) {
      const bool is_labelled = labels_ != EdgeLabels::None && has_room_for_labels(from);
      const char* noun = wire.is_control() ? "control edge" : "value";
      out_.outlets.push_back({from, kNone, is_labelled ? counted(bundle.count, noun) : ""});
    }
    const Line::Style style = style_of(wire) == Line::Style::Data ? Line::Style::Bundle : style_of(wire);
    out_.connections.push_back(
        {{.from = from, .to = shape_of_[wire.to], .style = style, .mark = wire.mark}, found->second});
  }

  /// Results are numbered on a box unless only its first is used.
  void number_outlets() {
    std::vector<bool> is_numbered(part_of_.size());
    const auto is_result = [&](const Outlet& outlet) {
      return outlet.wire != nullptr && !outlet.wire->is_control() && !is_inside_closed(outlet.wire->from) &&
             outline_.parts[outlet.wire->from].kind != Part::Kind::Stub;
    };
    for (const Outlet& outlet : out_.outlets) {
      if (is_result(outlet) && outlet.wire->port > 0) is_numbered[outlet.shape] = true;
    }
    for (Outlet& outlet : out_.outlets) {
      if (is_result(outlet) && is_numbered[outlet.shape]) outlet.digit = outlet.wire->port;
    }
  }

  const Outline& outline_;
  const std::vector<uint32_t>& shape_of_;
  const std::vector<uint32_t>& part_of_;
  EdgeLabels labels_;
  std::vector<bool> has_later_operand_;  // By shape: whether a line fills a slot after the first.
  std::vector<uint32_t> first_outlets_;  // By part.
  ShapeLabels shape_labels_;
  std::unordered_map<uint64_t, Bundle> bundles_;
  std::unordered_map<uint64_t, size_t> cables_;  // By open frame and closed frame, the wires between them.
  std::unordered_map<uint64_t, uint32_t> outlets_;
  Connections out_;
};

}  // namespace

Connections connect(const Outline& outline, const std::vector<uint32_t>& shape_of,
                    const std::vector<uint32_t>& part_of, EdgeLabels labels) {
  return Connector(outline, shape_of, part_of, labels).run();
}

}  // namespace irscope::scene
