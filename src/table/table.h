#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/output.h"

namespace irscope::table {

/// Empty, a number (set to the right) or text of any bytes.
using Cell = std::variant<std::monostate, int64_t, std::string>;

struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;  ///< Each as long as `columns`.

  void drop_empty_columns();
};

/// Aligned for a terminal. In all three, control characters are spelled out.
void write_text(const Table& table, Output& out);

/// Text that a spreadsheet would take for a formula gets a leading apostrophe.
void write_csv(const Table& table, Output& out);

void write_markdown(const Table& table, Output& out);

}  // namespace irscope::table
