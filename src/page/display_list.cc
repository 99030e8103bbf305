#include "page/display_list.h"

#include <map>

#include "render/theme.h"

namespace irscope::page {
namespace {

using render::Theme;
using Swatches = std::array<render::Colour, 10>;  // Light, then dark.

int64_t or_minus_one(uint32_t index) { return index == kNone ? -1 : int64_t{index}; }

void write_texts(const std::vector<scene::Text>& texts, JsonWriter& json) {
  json.begin_array();
  for (const scene::Text& text : texts) {
    json.begin_array()
        .value(text.at.x)
        .value(text.at.y)
        .value(static_cast<int>(text.style))
        .value(text.is_centred ? 1 : 0)
        .value(text.text);
    if (!text.faint.empty()) json.value(text.faint);
    json.end_array();
  }
  json.end_array();
}

Swatches swatches_of(const scene::Shape& shape, size_t depth) {
  const render::Swatch a = Theme::light().swatch(shape, depth);
  const render::Swatch b = Theme::dark().swatch(shape, depth);
  return {a.border, a.band, a.body, a.title, a.subtitle, b.border, b.band, b.body, b.title, b.subtitle};
}

/// Returns the swatches that the shapes refer to.
std::vector<Swatches> write_shapes(const scene::Picture& picture, JsonWriter& json) {
  std::map<Swatches, size_t> index_of;
  std::vector<Swatches> swatches;
  std::vector<uint32_t> depths;
  json.begin_array();
  for (const scene::Shape& shape : picture.shapes) {
    depths.push_back(shape.parent == kNone ? 0 : depths[shape.parent] + 1);
    const auto [found, is_new] = index_of.try_emplace(swatches_of(shape, depths.back()), swatches.size());
    if (is_new) swatches.push_back(found->first);
    json.begin_array().value(shape.rect.x).value(shape.rect.y).value(shape.rect.w).value(shape.rect.h);
    json.value(or_minus_one(shape.parent))
        .value(static_cast<int>(shape.look))
        .value(static_cast<int>(shape.mark))
        .value(shape.band)
        .value(found->second);
    json.value(or_minus_one(shape.op))
        .value(or_minus_one(shape.value))
        .value(shape.is_earlier ? 1 : 0)
        .value(shape.key)
        .value(shape.name);
    write_texts(shape.texts, json);
    json.end_array();
  }
  json.end_array();
  return swatches;
}

void write_lines(const scene::Picture& picture, JsonWriter& json) {
  json.begin_array();
  for (size_t i = 0; i < picture.lines.size(); ++i) {
    const scene::Line& line = picture.lines[i];
    json.begin_array()
        .value(line.from)
        .value(line.to)
        .value(static_cast<int>(line.style))
        .value(static_cast<int>(line.mark));
    json.value(or_minus_one(line.value)).value(line.is_earlier ? 1 : 0).begin_array();
    for (scene::Point point : picture.routes[i]) json.value(point.x).value(point.y);
    json.end_array().end_array();
  }
  json.end_array();
}

void write_theme(const Theme& theme, const std::vector<Swatches>& swatches,
                 std::span<const scene::LegendEntry> legend, JsonWriter& json) {
  json.begin_object().field("page", theme.page).field("ink", theme.ink).field("faint", theme.faint);
  json.field("fault", theme.hue(scene::Family::Fault))
      .field("back", theme.hue(scene::Family::Control))
      .key("marks")
      .begin_array();
  for (int mark = 0; mark <= static_cast<int>(scene::Mark::Changed); ++mark)
    json.value(theme.hue(static_cast<scene::Mark>(mark)));
  json.end_array().key("legend").begin_array();
  for (const scene::LegendEntry& entry : legend) json.value(theme.hue(entry.tint));
  json.end_array().key("swatches").begin_array();
  for (const Swatches& both : swatches) {
    json.begin_array();
    for (render::Colour colour : std::span(both).subspan(theme.is_dark ? 5 : 0, 5)) json.value(colour);
    json.end_array();
  }
  json.end_array().end_object();
}

}  // namespace

void write_display_list(const scene::Picture& picture, std::span<const scene::LegendEntry> legend,
                        JsonWriter& json) {
  json.begin_object()
      .field("width", picture.size.w)
      .field("height", picture.size.h)
      .field("partial", picture.is_partial);
  json.field("sideways", picture.direction == layout::Direction::Right).key("fonts").begin_array();
  for (int style = 0; style <= static_cast<int>(scene::TextStyle::Digit); ++style) {
    const scene::Font font = scene::font_of(static_cast<scene::TextStyle>(style));
    json.begin_array().value(static_cast<double>(font.size)).value(font.is_bold).end_array();
  }
  const std::vector<Swatches> swatches = write_shapes(picture, json.end_array().key("shapes"));
  write_lines(picture, json.key("lines"));
  write_texts(picture.texts, json.key("texts"));
  json.key("legend").begin_array();
  for (const scene::LegendEntry& entry : legend) json.value(entry.label);
  write_theme(Theme::light(), swatches, legend, json.end_array().key("light"));
  write_theme(Theme::dark(), swatches, legend, json.key("dark"));
  json.end_object();
}

}  // namespace irscope::page
