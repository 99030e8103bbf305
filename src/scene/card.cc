#include "scene/card.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "scene/metrics.h"
#include "scene/rows.h"
#include "scene/summary.h"

namespace irscope::scene {
namespace {

constexpr size_t kMaxTitleLength = 40;
constexpr size_t kMaxRowLength = 46;
constexpr size_t kMaxAttributeLines = 4;
constexpr int32_t kAttributeWidth = 190;
constexpr int32_t kTextInset = 8;
constexpr int32_t kRowHeight = 13;

const ir::Region* body_of(const Part& part) {
  if (part.op->callee) return &(*part.module)[(*part.module)[part.op->callee].body];
  return part.op->kind == ir::OpKind::Call && part.op->regions.size() == 1
             ? &(*part.module)[part.op->regions[0]]
             : nullptr;
}

/// The value that an input or an output stands for.
const ir::Value* terminal_value(const Part& part) {
  if (part.op_kind() != ir::OpKind::Input || part.op->results.empty()) return part.value;
  return &(*part.module)[part.op->results[0]];
}

/// Whether `name` only repeats `title`, as in "Conv_12" or "Conv2D" for conv2d.
bool is_echo(std::string_view name, std::string_view title) {
  const auto letters = [](std::string_view text) {
    std::string out = lower(text);
    std::erase(out, '_');
    out.erase(out.find_last_not_of("0123456789") + 1);
    if (out.ends_with("2d")) out.resize(out.size() - 2);
    return out;
  };
  return name == title || letters(name) == letters(title);
}

/// Returns the op's name, or else its scope, without what its title and the frames around it already say.
std::string subtitle_of(const Part& part, std::string_view title) {
  if (part.op == nullptr) return {};
  if (part.is_terminal() && part.op->kind != ir::OpKind::Yield) {
    return title == part.op->name.view() ? std::string(part.module->dialect().title(part.op->type)) : "";
  }
  std::string_view name = part.op->name.empty() ? part.op->scope : part.op->name;
  if (!part.op->scope.empty()) {
    if (name.starts_with('/')) name.remove_prefix(1);
    // The op "transpose" does not repeat the scope "t".
    const std::string_view rest = name.substr(std::min(part.scope.size(), name.size()));
    if (name.starts_with(part.scope) && (rest.empty() || contains("/.:", rest.substr(0, 1)))) name = rest;
    if (name.starts_with('/')) name.remove_prefix(1);
    const size_t slash = name.rfind('/');
    if (is_echo(name.substr(slash + 1), title))
      name = name.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
  return name == title ? "" : std::string(name);
}

std::string type_of(const Part& part) {
  if (part.op != nullptr) return part.op->type.string();
  if (part.kind == Part::Kind::Value) {
    constexpr std::array kByRole = {"$argument", "$input", "$weight", "$constant", "$missing"};
    return kByRole[static_cast<size_t>(part.value->role)];
  }
  constexpr std::array kByKind = {"",         "",        "",       "$output",  "$yield",
                                  "$stub",    "$region", "$scope", "$repeat",  "$stretch",
                                  "$rewrite", "$lane",   "$phase", "$gathered"};
  return kByKind[static_cast<size_t>(part.kind)];
}

std::string name_of(const Part& part) {
  if (part.op != nullptr) return part.op->name.string();
  if (part.kind == Part::Kind::Scope) return std::string(part.scope);
  return part.kind == Part::Kind::Value ? part.value->name.string() : part.title;
}

Family family_of_kind(ir::OpKind kind) {
  using enum ir::OpKind;
  switch (kind) {
    case Input:
    case Output:
    case Argument:
      return Family::Terminal;
    case Parameter:
    case Constant:
    case Generate:
    case Random:
      return Family::Stored;
    case Convolution:
    case MatMul:
      return Family::Product;
    case Pool:
    case Reduce:
      return Family::Pooling;
    case Normalization:
      return Family::Normalization;
    case Activation:
      return Family::Activation;
    case Elementwise:
      return Family::Arithmetic;
    case Reshape:
    case Index:
    case ShapeOf:
    case Identity:
    case Tuple:
    case Projection:
      return Family::Movement;
    case Convert:
      return Family::Conversion;
    case Branch:
    case Loop:
    case Yield:
    case Effect:
      return Family::Control;
    case Call:
      return Family::Call;
    case Unknown:
      break;
  }
  return Family::Other;
}

/// The attributes that say what the op computes, and are not at their defaults.
std::vector<std::string> attribute_texts(const Part& part) {
  std::vector<std::string> texts;
  if (part.op == nullptr || part.is_terminal() || part.op->kind == ir::OpKind::Parameter) return texts;
  const ir::Dialect& dialect = part.module->dialect();
  for (ir::Attrs attrs :
       {part.op->attrs, part.op->callee ? (*part.module)[part.op->callee].attrs : ir::Attrs()}) {
    for (const ir::Attr& attr : attrs) {
      if (dialect.role(*part.op, attr) != ir::AttrRole::Meaning || dialect.is_default(*part.op, attr) ||
          part.module->dialect().is_signature(attr))
        continue;
      std::string value = ir::attr_text(attr, 32);
      if (attr.kind() == ir::Attr::Kind::Symbol && value == dialect.title_of(*part.op)) continue;
      if (attr.kind() == ir::Attr::Kind::List) std::erase(value, ' ');
      texts.push_back(fmt::format("{}={}", attr.name().view(), value));
    }
  }
  return texts;
}

/// Returns the title and the subtitle, as the shape shows them. `summary` replaces the part's own title.
std::pair<std::string, std::string> heading_of(const Part& part, const std::string& summary) {
  std::string title = title_of(part);
  std::string subtitle = subtitle_of(part, title);
  if (!summary.empty()) {
    if (subtitle.empty() && part.op != nullptr) subtitle = title;
    title = summary;
  }
  if (part.is_frame && part.is_open && part.op != nullptr && part.module->dialect().is_list_of_ops(title))
    title = "fused";
  if (part.is_frame && part.is_loop) subtitle = std::exchange(title, "loop");
  if (const ir::Value* value = terminal_value(part); value != nullptr) {
    if (value->type != nullptr) subtitle = value->type->dtype.string();
    if (value->role == ir::ValueRole::Missing) subtitle = "not defined";
  }
  if (parse_int(title) && family_of(part) == Family::Terminal) {  // A bare number would look like an id.
    const bool is_output = part.op_kind() == ir::OpKind::Output || part.kind == Part::Kind::Output;
    title = fmt::format("{} \"{}\"", is_output ? "output" : "input", title);
  }
  constexpr std::array kSigns = {"", "", "+ ", "− ", "~ "};
  return {kSigns[static_cast<size_t>(part.mark)] + title, subtitle};
}

std::string origins_text(const ir::Op& op) {
  std::vector<std::string> names;
  for (Str origin : op.origins) names.push_back(origin.string());
  return "from " + join(names, " + ");
}

/// Returns the common prefix of the weights' names, up to a separator. That is the layer they belong to.
std::string_view common_stem(const std::vector<std::string_view>& names) {
  if (names.empty()) return {};
  std::string_view stem = names[0];
  for (std::string_view name : names)
    stem = stem.substr(0, std::ranges::mismatch(stem, name).in1 - stem.begin());
  const size_t end = stem.find_last_of("./");
  return end == std::string_view::npos ? std::string_view() : stem.substr(0, end);
}

}  // namespace

std::string title_of(const Part& part) {
  if (!part.title.empty()) return part.title;
  if (part.op == nullptr) {
    if (part.value != nullptr && !part.value->name.empty()) return part.value->name.string();
    return type_of(part).erase(0, 1);
  }
  if (part.is_loop && !part.is_frame) return "next turn";
  const bool is_port = part.op->kind == ir::OpKind::Input || part.op->kind == ir::OpKind::Output;
  if (is_port && !part.op->name.empty()) return part.op->name.string();
  if (const ir::Region* body = body_of(part); body != nullptr && part.op->is_syntax && !body->name.empty())
    return body->name.string();
  const std::string_view title = part.module->dialect().title_of(*part.op);
  return title.empty() ? "(no type)" : std::string(title);
}

std::string short_name(const Part& part) {
  return part.op != nullptr && !part.op->name.empty() ? part.op->name.string() : title_of(part);
}

Family family_of(const Part& part) {
  if (part.is_loop || part.kind == Part::Kind::Yield || part.kind == Part::Kind::Region)
    return Family::Control;
  if (part.op != nullptr) {
    const Family family = family_of_kind(part.op->kind);
    return part.is_frame && family != Family::Control ? Family::Call : family;
  }
  if (part.is_frame || part.kind == Part::Kind::Stub) return Family::Group;
  if (part.kind == Part::Kind::Output) return Family::Terminal;
  constexpr std::array kByRole = {Family::Control, Family::Terminal, Family::Stored, Family::Stored,
                                  Family::Fault};
  return kByRole[static_cast<size_t>(part.value->role)];
}

bool has_ordered_operands(const Part& part) {
  if (part.op == nullptr) return part.kind == Part::Kind::Yield;
  return !part.module->dialect().is_commutative(*part.op);
}

/// Adds lines to a shape from the top down, growing it to hold them.
class Cards::Writer {
 public:
  explicit Writer(Shape& shape) : shape_(shape), is_heading_(shape.look == Shape::Look::OpenFrame) {}

  Shape& shape() { return shape_; }

  void title(std::string_view title, std::string_view subtitle) {
    if (is_heading_) {
      add(TextStyle::Heading, 16, printable(elide(title, kMaxTitleLength)));
      if (!subtitle.empty()) add(TextStyle::Attribute, 12, printable(elide(subtitle, kMaxTitleLength)));
      return;
    }
    add(TextStyle::Title, 16, printable(elide(title, kMaxTitleLength)));
    if (!subtitle.empty()) add(TextStyle::Subtitle, 12, printable(elide(subtitle, kMaxTitleLength - 4)));
    shape_.band = y_ += 7;
  }

  void row(TextStyle style, std::string_view text, std::string_view faint = {}) {
    add(style, kRowHeight, printable(elide(text, kMaxRowLength)),
        faint.empty() ? "" : " " + printable(elide(faint, kMaxRowLength)));
  }

  /// Writes several attributes to a line in a box, but one to a line in a heading, which has to fit beside
  /// the edges.
  void attributes(const std::vector<std::string>& texts) {
    size_t next = 0;
    for (size_t lines = 0; next < texts.size() && lines < kMaxAttributeLines; ++lines) {
      std::string line = texts[next++];
      while (!is_heading_ && next < texts.size() &&
             text_width(line + ", " + texts[next], TextStyle::Attribute) <
                 std::max(kAttributeWidth, width_)) {
        line += ", " + texts[next++];
      }
      row(TextStyle::Attribute, line);
    }
    if (next < texts.size()) row(TextStyle::Attribute, fmt::format("and {} more", texts.size() - next));
  }

  void finish() {
    const int32_t inset = shape_.look == Shape::Look::Pill ? kTextInset + 4 : kTextInset;
    shape_.rect.w = is_heading_ ? width_ : std::max(52, width_ + 2 * inset);
    shape_.rect.h = y_;
    if (y_ != shape_.band) shape_.rect.h += is_heading_ ? 4 : 6;
    if (shape_.look == Shape::Look::ClosedFrame) shape_.rect.h += 3;
  }

 private:
  void add(TextStyle style, int32_t advance, std::string text, std::string faint = {}) {
    const bool is_centred = !is_heading_ && (style == TextStyle::Title || style == TextStyle::Subtitle ||
                                             shape_.look == Shape::Look::ClosedFrame);
    width_ = std::max(width_, text_width(text, style) + text_width(faint, style));
    y_ += advance;
    shape_.texts.push_back({.at = {is_centred || is_heading_ ? 0 : kTextInset, y_},
                            .style = style,
                            .is_centred = is_centred,
                            .text = std::move(text),
                            .faint = std::move(faint)});
  }

  Shape& shape_;
  bool is_heading_;
  int32_t y_ = 0;
  int32_t width_ = 0;
};

Cards::Cards(const Outline& outline)
    : outline_(outline),
      children_(outline.children()),
      wires_into_(outline.wires_into()),
      op_counts_(outline.parts.size()),
      outputs_(outline.parts.size(), [&](auto add) {
        for (const Wire& wire : outline.wires) {
          if (outline.is_set_aside(wire.to)) add(wire.from, wire.to);
        }
      }) {
  // A folded op counts in the frame of its first user, since grouping leaves it behind.
  std::vector<uint32_t> shown_in(outline.parts.size(), kNone);
  std::vector<uint32_t> order = {0};
  for (size_t i = 0; i < order.size(); ++i) {
    const uint32_t part = order[i];
    for (uint32_t child : children_[part]) {
      shown_in[child] = part;
      order.push_back(child);
    }
    for (uint32_t wire : wires_into_[part]) {
      const uint32_t from = outline.wires[wire].from;
      if (!outline.parts[from].is_folded || shown_in[from] != kNone) continue;
      shown_in[from] = shown_in[part];
      order.push_back(from);
    }
  }
  for (size_t i = order.size(); i-- > 1;) {
    const Part& part = outline.parts[order[i]];
    const uint32_t own = op_counts_[order[i]] + (part.op != nullptr && !part.op->is_syntax ? 1 : 0);
    op_counts_[shown_in[order[i]]] += own * (part.like != kNone ? part.copies : 1);
  }
}

Shape Cards::stub(std::string_view text) {
  Shape shape{.look = Shape::Look::Stub, .family = Family::Group, .name = std::string(text), .type = "$stub"};
  shape.texts.push_back({.at = {0, 12},
                         .style = TextStyle::Attribute,
                         .is_centred = true,
                         .text = printable(elide(text, kMaxTitleLength))});
  shape.rect = {0, 0, text_width(shape.texts[0].text, TextStyle::Attribute) + 2 * kTextInset, 17};
  return shape;
}

Shape Cards::shape_of(uint32_t index) const {
  const Part& part = outline_.parts[index];
  if (part.kind == Part::Kind::Stub) {
    Shape shape = stub(part.title);
    if (part.target != nullptr) shape.links = {{.op = outline_.parts[0].module->id(*part.target).index}};
    return shape;
  }
  Shape shape{.family = family_of(part),
              .mark = part.mark,
              .part = index,
              .key = part.key,
              .tint = part.tint,
              .ops = op_counts_[index],
              .name = name_of(part),
              .type = type_of(part)};
  std::tie(shape.value, shape.is_earlier) = outline_.id_of(part.value);
  if (part.op != nullptr) {
    shape.op = part.module->id(*part.op).index;
    shape.is_earlier = part.module == outline_.earlier;
  }
  if (part.is_frame) {
    shape.look = part.is_open ? Shape::Look::OpenFrame : Shape::Look::ClosedFrame;
  } else if (part.is_terminal()) {
    shape.look = Shape::Look::Pill;
  }

  Writer writer(shape);
  write_heading(index, writer);
  write_operands(index, writer);
  if (part.op_kind() == ir::OpKind::Parameter && !part.op->results.empty()) {
    const ir::Value& value = (*part.module)[part.op->results[0]];
    const RowText row = stored_text(value, value.type);
    writer.row(TextStyle::Row, row.text, row.shape);
  }
  writer.attributes(attribute_texts(part));
  for (const std::string& name :
       part.op != nullptr ? std::span(outline_.attrs) : std::span<const std::string>()) {
    const ir::Attr* attr = ir::find_attr(part.op->attrs, name);
    writer.row(TextStyle::Row, name + ":", attr != nullptr ? ir::attr_text(*attr, kMaxRowLength) : "N/A");
  }
  if (part.op != nullptr && part.op->origins.size() > 1)
    writer.row(TextStyle::Attribute, origins_text(*part.op));
  if (shape.look == Shape::Look::ClosedFrame) write_contents(index, writer);
  write_outputs(index, writer);
  for (const std::string& change : part.changes) writer.row(TextStyle::Change, change);
  writer.finish();
  if (outline_.is_diff && shape.family != Family::Terminal && shape.family != Family::Fault)
    shape.family = part.is_frame ? Family::Group : Family::Other;
  if (shape.look == Shape::Look::Pill && shape.rect.h > shape.band) shape.look = Shape::Look::Box;
  return shape;
}

void Cards::write_heading(uint32_t index, Writer& writer) const {
  const Part& part = outline_.parts[index];
  Shape& shape = writer.shape();
  Summary summary;
  if (shape.look == Shape::Look::ClosedFrame && part.kind != Part::Kind::Gathered) {
    summary = summary_of(outline_, children_, wires_into_, index);
    if (shape.family != Family::Control && !is_per_element(part)) shape.family = summary.family;
  }
  if (part.kind == Part::Kind::Gathered) shape.family = Family::Terminal;
  auto [title, subtitle] = heading_of(part, is_fusion(part) ? summary.text : "");
  const bool is_copy = part.kind == Part::Kind::Repeat && !contains(title, "×");
  const bool is_untold = part.kind == Part::Kind::Scope || part.kind == Part::Kind::Phase ||
                         part.like != kNone || part.op != nullptr || part.kind == Part::Kind::Region ||
                         outline_.is_diff;
  if ((is_untold || is_copy) && subtitle.empty()) subtitle = summary.text;
  if (part.copies > 1)
    title = fmt::format("{}  ×{}", elide(title, kMaxTitleLength - 8), with_commas(part.copies));
  if (part.copies > 1 && part.like != kNone) {
    for (const std::vector<uint32_t>& instance : outline_.likes[part.like].instances)
      shape.instances.push_back(outline_.parts[instance[0]].key);
  }
  writer.title(title, subtitle);
}

/// A wire into a closed Gathered frame is not drawn, so its source says where its value goes.
void Cards::write_outputs(uint32_t index, Writer& writer) const {
  if (outputs_.total() == 0) return;
  std::vector<uint32_t> outputs;
  for (uint32_t part :
       outline_.parts[index].is_open ? std::vector{index} : Outline::subtree(children_, index))
    outputs.insert(outputs.end(), outputs_[part].begin(), outputs_[part].end());
  if (outputs.empty()) return;
  writer.row(TextStyle::Attribute, "→ " + (outputs.size() == 1 ? title_of(outline_.parts[outputs[0]])
                                                               : counted(outputs.size(), "output")));
}

void Cards::write_operands(uint32_t index, Writer& writer) const {
  const Part& part = outline_.parts[index];
  std::set<uint32_t> carried;  // The slots that a loop fills from its second iteration on.
  for (uint32_t wire : wires_into_[index]) {
    if (outline_.wires[wire].is_back) carried.insert(outline_.wires[wire].slot);
  }
  for (uint32_t wire_index : wires_into_[index]) {
    const Wire& wire = outline_.wires[wire_index];
    if (wire.is_unseen || wire.is_control() ||
        (!outline_.parts[wire.from].is_folded && !outline_.is_set_aside(wire.from)))
      continue;
    RowText row = row_text(outline_, wires_into_, wire);
    const std::string full =
        (row.full.empty() ? row.text : row.full) + (row.shape.empty() ? "" : " " + row.shape);
    if (!row.is_named && wires_into_[index].size() > 1 && has_ordered_operands(part)) {
      row.text = fmt::format("arg {} = {}", wire.element != kNone ? wire.element : wire.slot, row.text);
    }
    if (carried.contains(wire.slot)) row.shape += row.shape.empty() ? "at first" : " at first";
    Shape& shape = writer.shape();
    if (const auto [value, is_earlier] = outline_.id_of(wire.value);
        value != kNone && is_earlier == shape.is_earlier)
      shape.links.push_back({.text = static_cast<uint32_t>(shape.texts.size()), .value = value});
    writer.row(TextStyle::Row, row.text, row.shape);
    shape.rows.push_back({wire.slot, full});
  }
}

/// Writes how many ops a closed frame holds, and the layer that their weights belong to.
void Cards::write_contents(uint32_t index, Writer& writer) const {
  std::vector<std::string_view> weights;
  for (std::vector<uint32_t> stack = {index}; !stack.empty();) {
    const uint32_t at = stack.back();
    stack.pop_back();
    stack.insert(stack.end(), children_[at].begin(), children_[at].end());
    for (uint32_t wire : wires_into_[at]) {
      const ir::Value* value = outline_.wires[wire].value;
      if (value == nullptr || value->role != ir::ValueRole::Weight || outline_.is_diff) continue;
      // Passes share small weights between layers, so their names do not identify one.
      if (value->data != nullptr && !value->data->elements.empty()) continue;
      if (!outline_.parts[0].module->dialect().is_serial_name(value->name)) weights.push_back(value->name);
    }
  }
  const std::string_view stem = common_stem(weights);
  if (outline_.parts[index].kind != Part::Kind::Scope && !stem.empty()) writer.row(TextStyle::Row, stem);
  if (outline_.parts[index].kind != Part::Kind::Gathered)
    writer.row(TextStyle::Attribute, counted(op_counts_[index], "op"));
}

}  // namespace irscope::scene
