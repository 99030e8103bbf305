#pragma once

// A picture as the viewer draws it, with the colours of both themes. Shapes, texts and lines are written as
// arrays, which more than halves a large picture. Their `look`, `mark` and `style` are the enumerations of
// scene/picture.h, and -1 stands for no index.

#include "base/record.h"
#include "scene/picture.h"

namespace irscope::page {

struct Text {
  int x = 0;
  int y = 0;
  int style = 0;
  int centred = 0;
  std::string_view text;
  Omittable<std::string_view> faint;
  IRSCOPE_TUPLE(Text, x, y, style, centred, text, faint)
};

/// One of a shape's texts, which leads to an op or a value.
struct TextLink {
  uint32_t text = 0;
  int64_t op = 0;
  int64_t value = 0;
  IRSCOPE_TUPLE(TextLink, text, op, value)
};

/// A frame that is drawn for several like layers, with the key of each.
struct Stepper {
  size_t shape = 0;
  std::vector<uint32_t> keys;
  IRSCOPE_RECORD(Stepper, shape, keys)
};

struct ShapeRow {
  int x = 0;
  int y = 0;
  int w = 0;
  int h = 0;
  int64_t parent = 0;
  int look = 0;
  int mark = 0;
  int band = 0;
  size_t swatch = 0;
  int64_t op = 0;
  int64_t value = 0;
  int earlier = 0;
  uint32_t key = 0;
  std::string_view name;
  std::vector<Text> texts;
  Omittable<std::vector<TextLink>> links;
  IRSCOPE_TUPLE(ShapeRow, x, y, w, h, parent, look, mark, band, swatch, op, value, earlier, key, name, texts,
                links)
};

struct LineRow {
  uint32_t from = 0;
  uint32_t to = 0;
  int style = 0;
  int mark = 0;
  int64_t value = 0;
  int earlier = 0;
  std::vector<int> points;
  IRSCOPE_TUPLE(LineRow, from, to, style, mark, value, earlier, points)
};

struct Font {
  double size = 0;
  bool bold = false;
  IRSCOPE_TUPLE(Font, size, bold)
};

struct Swatch {
  uint32_t border = 0;
  uint32_t band = 0;
  uint32_t body = 0;
  uint32_t title = 0;
  uint32_t subtitle = 0;
  IRSCOPE_TUPLE(Swatch, border, band, body, title, subtitle)
};

struct Theme {
  uint32_t page = 0;  ///< This and all other colours are 0xRRGGBB.
  uint32_t ink = 0;
  uint32_t faint = 0;
  uint32_t fault = 0;
  uint32_t back = 0;
  std::vector<uint32_t> marks;
  std::vector<uint32_t> legend;
  std::vector<Swatch> swatches;
  IRSCOPE_RECORD(Theme, page, ink, faint, fault, back, marks, legend, swatches)
};

struct DisplayList {
  int width = 0;
  int height = 0;
  bool partial = false;
  bool sideways = false;
  std::vector<Font> fonts;
  LazyList<ShapeRow> shapes;
  LazyList<LineRow> lines;
  std::vector<Text> texts;
  std::vector<int64_t> text_lines;  ///< For each of those, the first line that it labels, or -1.
  std::vector<Stepper> steppers;
  std::vector<std::string> legend;
  Theme light;
  Theme dark;
  IRSCOPE_RECORD(DisplayList, width, height, partial, sideways, fonts, shapes, lines, texts, text_lines,
                 steppers, legend, light, dark)
};

DisplayList display_list(const std::shared_ptr<const scene::Picture>& picture,
                         std::span<const scene::LegendEntry> legend);

}  // namespace irscope::page
