#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "layout/lanes.h"
#include "scene/card.h"
#include "scene/connect.h"
#include "scene/metrics.h"

namespace irscope::scene {
namespace {

constexpr int32_t kPageMargin = 16;
constexpr int32_t kLabelLineHeight = 11;
constexpr int kMaxBordersCrossed = 24;
/// Stubs move ops, which can leave other edges too long; a few rounds settle it.
constexpr int kMaxStubRounds = 3;

Size label_size(std::string_view label) {
  Size size;
  for (std::string_view line : split(label, '\n')) {
    size = {std::max(size.w, text_width(line, TextStyle::Label)), size.h + kLabelLineHeight};
  }
  return size;
}

class Composer {
 public:
  Composer(const Outline& outline, const Options& options) : outline_(outline), options_(options) {}

  Picture run() {
    add_shapes();
    wiring_ = connect(outline_, shape_of_, part_of_, options_.edge_labels);
    layout::Drawing drawing = lay_out();
    picture_.direction = is_sideways() ? options_.direction : layout::Direction::Down;
    const Size caption = add_caption();
    const int32_t width = std::max(drawing.size.w, caption.w);
    origin_ = {kPageMargin + (width - drawing.size.w) / 2, kPageMargin + caption.h};
    picture_.size = {width + 2 * kPageMargin, origin_.y + drawing.size.h + kPageMargin / 2};
    place_shapes(drawing);
    place_lines(drawing);
    return std::move(picture_);
  }

 private:
  bool is_sideways() const { return options_.direction == layout::Direction::Right && !outline_.has_lanes; }
  Rect moved(Rect rect) const { return {rect.x + origin_.x, rect.y + origin_.y, rect.w, rect.h}; }

  void add_shapes() {
    const Cards cards(outline_);
    shape_of_.assign(outline_.parts.size(), kNone);
    picture_.shapes.reserve(cards.children().total());
    for (std::vector<uint32_t> stack = {0}; !stack.empty();) {
      const uint32_t part = stack.back();
      stack.pop_back();
      stack.insert(stack.end(), cards.children()[part].rbegin(), cards.children()[part].rend());
      if (part == 0) continue;
      const uint32_t outer = shape_of_[outline_.parts[part].parent];
      if (outer != kNone && picture_.shapes[outer].look == Shape::Look::ClosedFrame) {
        shape_of_[part] = outer;
        continue;
      }
      shape_of_[part] = add_shape(cards.shape_of(part), outer);
      part_of_.push_back(part);
    }
  }

  uint32_t add_shape(Shape shape, uint32_t parent) {
    shape.parent = parent;
    picture_.shapes.push_back(std::move(shape));
    return picture_.shapes.size() - 1;
  }

  layout::Graph graph() const {
    layout::Graph graph{.direction = options_.direction};
    graph.nodes.reserve(picture_.shapes.size());
    graph.sources.reserve(wiring_.outlets.size());
    graph.edges.reserve(wiring_.connections.size());
    for (const Shape& shape : picture_.shapes) {
      graph.nodes.push_back(
          {shape.parent, {shape.rect.w, shape.rect.h}, shape.look == Shape::Look::OpenFrame});
    }
    for (const Outlet& outlet : wiring_.outlets)
      graph.sources.push_back({outlet.shape, label_size(outlet.label)});
    for (const Connection& connection : wiring_.connections)
      graph.edges.push_back(
          {connection.outlet, connection.line.to, connection.line.style == Line::Style::Back});
    return graph;
  }

  layout::Drawing lay_out() {
    if (outline_.has_lanes) return layout::draw_lanes(graph());
    cut_deep_edges();
    for (int round = 0;; ++round) {
      const layout::Graph current = graph();
      layout::Plan plan(current);
      const std::vector<uint32_t> overlong =
          round < kMaxStubRounds ? plan.overlong_edges() : std::vector<uint32_t>();
      if (overlong.empty()) return plan.draw();
      for (uint32_t edge : overlong) replace_with_stubs(edge);
    }
  }

  /// Replaces edges that cross many frame borders with stubs. A route bends at every border, so they would
  /// make the picture grow with the square of the depth.
  void cut_deep_edges() {
    std::vector<int> depths;
    depths.reserve(picture_.shapes.size());
    for (const Shape& shape : picture_.shapes)
      depths.push_back(shape.parent == kNone ? 0 : depths[shape.parent] + 1);
    for (uint32_t edge = 0, count = wiring_.connections.size(); edge < count; ++edge) {
      const Line& line = wiring_.connections[edge].line;
      if (std::abs(depths[line.from] - depths[line.to]) > kMaxBordersCrossed) replace_with_stubs(edge);
    }
  }

  /// Ends the value in a labelled stub under its source, and restarts it from a stub with the same label
  /// above each far user.
  void replace_with_stubs(uint32_t edge) {
    Connection far = wiring_.connections[edge];
    const auto [tag, is_new] = tags_.try_emplace(far.outlet);
    if (is_new) {
      const Shape& source = picture_.shapes[far.line.from];
      tag->second = fmt::format("{} #{}", source.texts[0].text, tags_.size());
      Connection near{far.line, far.outlet};
      near.line.to = add_shape(Cards::stub(tag->second), source.parent);
      near.line.slot = kNone;
      wiring_.connections.push_back(near);
    }
    far.line.from = add_shape(Cards::stub(tag->second), picture_.shapes[far.line.to].parent);
    far.outlet = wiring_.outlets.size();
    if (far.line.style == Line::Style::Back) far.line.style = Line::Style::Data;
    wiring_.outlets.push_back({far.line.from});
    wiring_.connections[edge] = far;
  }

  Size add_caption() {
    picture_.title = options_.title;
    picture_.is_partial = !outline_.errors.empty();
    Size size;
    if (!options_.has_caption) return size;
    const auto add = [&](TextStyle style, int32_t advance, std::string_view line) {
      std::string text = printable(line);
      size = {std::max(size.w, text_width(text, style)), size.h + advance};
      picture_.texts.push_back(
          {.at = {kPageMargin, kPageMargin + size.h}, .style = style, .text = std::move(text)});
    };
    if (!options_.title.empty()) add(TextStyle::Caption, 11, elide(options_.title, 120));
    for (const std::string& note : outline_.notes) add(TextStyle::Note, 15, elide(note, 100));
    for (const std::string& error : outline_.errors)
      add(TextStyle::Warning, 16, "Partial: " + elide(error, 110));
    for (const LegendEntry& entry : outline_.legend) {
      add(TextStyle::Note, 15, elide(entry.label, 60));
      picture_.swatches.emplace_back(Rect{kPageMargin, kPageMargin + size.h - 9, 14, 10}, entry.tint);
      picture_.texts.back().at.x += 20;
    }
    size.w += outline_.legend.empty() ? 0 : 20;
    size.h += 8;
    return size;
  }

  void place_shapes(const layout::Drawing& drawing) {
    for (size_t i = 0; i < picture_.shapes.size(); ++i) {
      Shape& shape = picture_.shapes[i];
      const int32_t min_height = shape.rect.h;
      shape.rect = moved(drawing.nodes[i]);
      Point corner = {shape.rect.x, shape.rect.y};
      if (shape.look == Shape::Look::OpenFrame) {
        corner = origin_ + drawing.headings[i];
      } else if (shape.band == min_height || shape.look == Shape::Look::Stub) {
        // Many ports may have made it taller, so its text is centred again.
        corner.y += (shape.rect.h - min_height) / 2;
        shape.band = shape.rect.h;
      }
      for (Text& text : shape.texts)
        text.at = text.at + corner + Point{text.is_centred ? shape.rect.w / 2 : 0, 0};
    }
  }

  void add_digit(uint32_t digit, Point at, Point offset) {
    if (digit == kNone) return;
    std::string text = std::to_string(digit);
    if (!is_sideways()) offset.x -= text_width(text, TextStyle::Digit) / 2;
    picture_.texts.push_back(
        {.at = at + offset, .style = TextStyle::Digit, .is_centred = true, .text = std::move(text)});
  }

  uint32_t add_label(const std::string& text, Rect rect) {
    if (text.empty()) return kNone;
    Point at = {rect.x, rect.y - 2};
    for (std::string_view line : split(text, '\n')) {
      at.y += kLabelLineHeight;
      picture_.texts.push_back({.at = at, .style = TextStyle::Label, .text = std::string(line)});
    }
    picture_.labels.push_back({rect, text});
    return picture_.labels.size() - 1;
  }

  void place_lines(layout::Drawing& drawing) {
    std::vector<std::optional<uint32_t>> labels(wiring_.outlets.size());
    picture_.lines.reserve(wiring_.connections.size());
    picture_.labels.reserve(wiring_.outlets.size());
    picture_.texts.reserve(picture_.texts.size() + wiring_.outlets.size() + wiring_.connections.size());
    for (size_t i = 0; i < wiring_.connections.size(); ++i) {
      Connection& connection = wiring_.connections[i];
      const size_t first_text = picture_.texts.size();
      const std::span<Point> route = drawing.routes[i];
      for (Point& point : route) point = point + origin_;
      if (!labels[connection.outlet]) {
        const Outlet& outlet = wiring_.outlets[connection.outlet];
        labels[connection.outlet] = add_label(outlet.label, moved(drawing.labels[connection.outlet]));
        add_digit(outlet.digit, route.front(), is_sideways() ? Point{5, -2} : Point{-2, 8});
      }
      add_digit(connection.digit, route.back(), is_sideways() ? Point{-7, -4} : Point{-4, -2});
      for (Text& text : std::span(picture_.texts).subspan(first_text)) text.line = i;
      connection.line.label = *labels[connection.outlet];
      picture_.lines.push_back(connection.line);
    }
    picture_.routes = std::move(drawing.routes);
  }

  const Outline& outline_;
  const Options& options_;
  std::vector<uint32_t> shape_of_;
  std::vector<uint32_t> part_of_;
  Connections wiring_;
  std::map<uint32_t, std::string> tags_;  // By outlet.
  Point origin_;
  Picture picture_;
};

}  // namespace

Picture compose(const Outline& outline, const Options& options) { return Composer(outline, options).run(); }

}  // namespace irscope::scene
