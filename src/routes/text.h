#pragma once

// The text beside the picture, a page of lines at a time.

#include "routes/parameters.h"

namespace irscope::routes {

/// Its number is 0 where that side of a row has no line, and its op is -1 if it has none.
struct TextLine {
  size_t number = 0;
  std::string text;
  int64_t op = -1;
  IRSCOPE_TUPLE(TextLine, number, text, op)
};

struct TextRow {
  std::string_view kind;        ///< "", "same", "changed", "removed" or "added".
  std::vector<TextLine> lines;  ///< One, or in a diff the earlier and the later.
  std::string note;
  IRSCOPE_RECORD(TextRow, kind, lines, note)
};

struct TextPage {
  std::string title;
  size_t total = 0;
  int64_t found = -1;  ///< The first row of the op that was asked for, or else of the first change.
  std::vector<TextRow> rows;
  IRSCOPE_RECORD(TextPage, title, total, found, rows)
};

TextPage answer_text(const Parameters& parameters);

}  // namespace irscope::routes
