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

  std::vector<std::vector<uint32_t>>
      ops;  ///< By row: the ids of the ops that it is about. May be left empty.

  void drop_empty_columns();
  bool is_numeric(size_t column) const;
  /// The rows' indices by one column: text in natural order, and empty cells last either way.
  std::vector<uint32_t> order_by(size_t column, bool is_descending) const;
};

/// For people, and printable.
std::string cell_text(const Cell& cell);

/// Aligned for a terminal. In all three, control characters are spelled out.
void write_text(const Table& table, Output& out);

/// Text that a spreadsheet would take for a formula gets a leading apostrophe.
void write_csv(const Table& table, Output& out);

void write_markdown(const Table& table, Output& out);

}  // namespace irscope::table
