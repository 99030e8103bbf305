#include "page/display_list.h"

#include "render/theme.h"

namespace irscope::page {
namespace {

int64_t or_minus_one(uint32_t index) { return index == kNone ? -1 : int64_t{index}; }

Text text_of(const scene::Text& text) {
  Text row = {text.at.x, text.at.y, static_cast<int>(text.style), text.is_centred ? 1 : 0, text.text};
  if (!text.faint.empty()) row.faint = std::string_view(text.faint);
  return row;
}

ShapeRow row_of(const scene::Shape& shape, size_t swatch) {
  ShapeRow row = {shape.rect.x,
                  shape.rect.y,
                  shape.rect.w,
                  shape.rect.h,
                  or_minus_one(shape.parent),
                  static_cast<int>(shape.look),
                  static_cast<int>(shape.mark),
                  shape.band,
                  swatch,
                  or_minus_one(shape.op),
                  or_minus_one(shape.value),
                  shape.is_earlier ? 1 : 0,
                  shape.key,
                  shape.name,
                  list_of(shape.texts, text_of)};
  if (!shape.links.empty())
    row.links = list_of(shape.links, [](const scene::Link& link) {
      return TextLink{link.text, or_minus_one(link.op), or_minus_one(link.value)};
    });
  return row;
}

LineRow row_of(const scene::Line& line, std::span<const scene::Point> route) {
  LineRow row = {line.from,
                 line.to,
                 static_cast<int>(line.style),
                 static_cast<int>(line.mark),
                 or_minus_one(line.value),
                 line.is_earlier ? 1 : 0};
  row.points.reserve(2 * route.size());
  for (scene::Point point : route) row.points.insert(row.points.end(), {point.x, point.y});
  return row;
}

Swatch swatch_of(const render::Theme& theme, const scene::Shape& shape, size_t depth) {
  const render::Swatch swatch = theme.swatch(shape, depth);
  return {swatch.border, swatch.band, swatch.body, swatch.title, swatch.subtitle};
}

/// Adds each distinct pair of swatches to the two themes, and returns its index for each shape.
std::vector<size_t> add_swatches(const scene::Picture& picture, DisplayList& list) {
  std::map<std::array<uint32_t, 10>, size_t> index_of;
  std::vector<uint32_t> depths;
  return list_of(picture.shapes, [&](const scene::Shape& shape) {
    depths.push_back(shape.parent == kNone ? 0 : depths[shape.parent] + 1);
    const Swatch light = swatch_of(render::Theme::light(), shape, depths.back());
    const Swatch dark = swatch_of(render::Theme::dark(), shape, depths.back());
    const auto [found, is_new] = index_of.try_emplace(
        std::bit_cast<std::array<uint32_t, 10>>(std::array{light, dark}), index_of.size());
    if (is_new) {
      list.light.swatches.push_back(light);
      list.dark.swatches.push_back(dark);
    }
    return found->second;
  });
}

Theme theme_of(const render::Theme& theme, std::span<const scene::LegendEntry> legend) {
  Theme record = {theme.page, theme.ink, theme.faint, theme.hue(scene::Family::Fault),
                  theme.hue(scene::Family::Control)};
  for (int mark = 0; mark <= static_cast<int>(scene::Mark::Changed); ++mark)
    record.marks.push_back(theme.hue(static_cast<scene::Mark>(mark)));
  for (const scene::LegendEntry& entry : legend) record.legend.push_back(theme.hue(entry.tint));
  return record;
}

}  // namespace

DisplayList display_list(const std::shared_ptr<const scene::Picture>& picture,
                         std::span<const scene::LegendEntry> legend) {
  DisplayList list = {
      .width = picture->size.w,
      .height = picture->size.h,
      .partial = picture->is_partial,
      .sideways = picture->direction == layout::Direction::Right,
      .texts = list_of(picture->texts, text_of),
      .text_lines = list_of(picture->texts, [](const scene::Text& text) { return or_minus_one(text.line); }),
      .legend = list_of(legend, &scene::LegendEntry::label),
      .light = theme_of(render::Theme::light(), legend),
      .dark = theme_of(render::Theme::dark(), legend)};
  for (int style = 0; style <= static_cast<int>(scene::TextStyle::Digit); ++style) {
    const scene::Font font = scene::font_of(static_cast<scene::TextStyle>(style));
    list.fonts.push_back({font.size, font.is_bold});
  }
  for (size_t i = 0; i < picture->shapes.size(); ++i) {
    if (!picture->shapes[i].instances.empty()) list.steppers.push_back({i, picture->shapes[i].instances});
  }
  list.shapes = {picture->shapes.size(), [picture, swatches = add_swatches(*picture, list)](size_t i) {
                   return row_of(picture->shapes[i], swatches[i]);
                 }};
  list.lines = {picture->lines.size(),
                [picture](size_t i) { return row_of(picture->lines[i], picture->routes[i]); }};
  return list;
}

}  // namespace irscope::page
