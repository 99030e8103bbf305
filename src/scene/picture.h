#pragma once

// The display list: everything a picture shows, placed, with styles by name. Themes give the colours.

#include <string>
#include <vector>

#include "base/buckets.h"
#include "base/id.h"
#include "layout/layout.h"

namespace irscope::scene {

using layout::Point;
using layout::Rect;
using layout::Size;

/// Op kinds that share a colour.
enum class Family : uint8_t {
  Other,
  Terminal,
  Stored,
  Product,
  Pooling,
  Normalization,
  Activation,
  Arithmetic,
  Movement,
  Conversion,
  Control,
  Call,
  Group,
  Fault,
};

/// What singles a shape or a line out.
enum class Mark : uint8_t { None, Focus, Added, Removed, Changed };

/// The colour that an overlay gives a shape, instead of its family's.
struct Tint {
  enum class Kind : uint8_t { None, Blank, Mixed, Category, Level };
  static constexpr uint8_t kCategories = 8;  ///< The last stands for all others.

  Kind kind = Kind::None;
  uint8_t value = 0;  ///< Which category, or how high a level, up to 255.

  bool operator==(const Tint&) const = default;
  /// Combines two tints: the higher level wins, and different categories become Mixed.
  Tint joined(Tint other) const {
    if (kind <= Kind::Blank || other.kind <= Kind::Blank) return kind < other.kind ? other : *this;
    if (kind == Kind::Level) return value < other.value ? other : *this;
    return *this == other ? other : Tint{Kind::Mixed};
  }
};

struct LegendEntry {
  Tint tint;
  std::string label;
};

enum class TextStyle : uint8_t {
  Caption,
  Note,
  Warning,
  Title,
  Heading,
  Subtitle,
  Row,
  Attribute,
  Change,
  Label,
  Digit
};

struct Font {
  float size;
  bool is_bold;
};
Font font_of(TextStyle style);

/// One line of text, already made `printable`.
struct Text {
  Point at;  ///< On the baseline.
  TextStyle style = TextStyle::Row;
  bool is_centred = false;
  uint32_t line = kNone;  ///< For a label or a digit, the first line that it belongs to.
  std::string text;
  std::string faint;  ///< Follows `text` in a fainter colour.
};

/// An operand that is drawn inside its user's box.
struct OperandRow {
  uint32_t slot = 0;
  std::string text;  ///< In full; the box may elide it.
};

/// A row that leads to a value, or a stub that leads to an op.
struct Link {
  uint32_t text = 0;  ///< Its index among the shape's texts.
  uint32_t op = kNone;
  uint32_t value = kNone;
};

struct Shape {
  enum class Look : uint8_t { Box, Pill, Stub, ClosedFrame, OpenFrame };

  Rect rect;
  uint32_t parent = kNone;  ///< It comes earlier in the list.
  Look look = Look::Box;
  Family family = Family::Other;
  Mark mark = Mark::None;
  int32_t band = 0;         ///< The height of a box's coloured top.
  uint32_t op = kNone;      ///< The id of the op that it shows, if any.
  uint32_t value = kNone;   ///< The id of the value that it shows, if any.
  bool is_earlier = false;  ///< In a diff: whether that id is one of the earlier graph.
  uint32_t part = kNone;    ///< In the outline that it was composed from.
  uint32_t key = 0;         ///< Identifies a frame that the viewer can open and close.
  Tint tint;
  uint32_t ops = 0;  ///< How many ops a frame holds.
  std::string name;  ///< As in the file: any bytes.
  std::string type;  ///< The op's type, or for anything else a word after '$'.
  std::vector<Text> texts;
  std::vector<OperandRow> rows;
  std::vector<Link> links;
  std::vector<uint32_t> instances;  ///< The keys of the like layers that a frame is drawn for, if several.
};

struct Line {
  enum class Style : uint8_t { Data, Control, Back, Bundle };

  uint32_t from = 0;
  uint32_t to = 0;
  uint32_t slot = kNone;  ///< The operand of `to`'s op that it fills, if it is one.
  uint32_t label = kNone;
  uint32_t value = kNone;  ///< The id of the value that it carries, if it is one.
  bool is_earlier = false;
  Style style = Style::Data;
  Mark mark = Mark::None;
};

/// Shared by all the lines of one value.
struct Label {
  Rect rect;
  std::string text;  ///< Lines joined by '\n'.
};

struct Picture {
  Size size;
  layout::Direction direction = layout::Direction::Down;
  std::string title;
  bool is_partial = false;
  /// The legend's colour samples. Their labels are among `texts`.
  std::vector<std::pair<Rect, Tint>> swatches;
  std::vector<Shape> shapes;
  std::vector<Line> lines;
  Buckets<Point> routes;  ///< By line: its ends and corners.
  std::vector<Label> labels;
  std::vector<Text> texts;  ///< Outside any shape: the caption, labels and slot numbers.
};

}  // namespace irscope::scene
