#include "scene/metrics.h"

#include <array>
#include <cmath>

#include "base/text.h"

namespace irscope::scene {
namespace {

// Advances of ' ' to '~' in thousandths of the font size.
constexpr std::array<int16_t, 95> kRegularWidths = {
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};
constexpr std::array<int16_t, 95> kBoldWidths = {
    278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
    611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
    278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584};

int advance_of(char32_t c) {
  if (c == U'×' || c == U'−') return 584;
  if (c == U'·') return 333;
  if (c >= 0x1F000) return 1280;
  return c < 0x590 ? 760 : 1000;
}

}  // namespace

Font font_of(TextStyle style) {
  switch (style) {
    case TextStyle::Caption:
      return {14, true};
    case TextStyle::Title:
      return {12, true};
    case TextStyle::Heading:
    case TextStyle::Warning:
      return {11, true};
    case TextStyle::Note:
      return {11, false};
    case TextStyle::Digit:
      return {8, false};
    default:
      return {10, false};
  }
}

int32_t text_width(std::string_view text, TextStyle style) {
  const Font font = font_of(style);
  const auto& widths = font.is_bold ? kBoldWidths : kRegularWidths;
  int64_t total = 0;
  for (size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c >= ' ' && c <= '~') {
      total += widths[c - ' '];
      ++at;
    } else {
      total += advance_of(next_code_point(text, at));
    }
  }
  return static_cast<int32_t>(std::ceil(static_cast<double>(total) * font.size / 1000));
}

}  // namespace irscope::scene
