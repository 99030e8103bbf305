#pragma once

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/json_writer.h"
#include "table/plot.h"

namespace irscope::table {

/// Empty, a number (set to the right) or text of any bytes.
using Cell = std::variant<std::monostate, int64_t, std::string, Figure>;

inline Cell cell_of(std::optional<int64_t> number) { return number ? Cell(*number) : Cell(); }
inline Cell cell_of(std::optional<double> number, Unit unit) {
  return number ? Cell(Figure{*number, unit}) : Cell();
}
std::optional<double> number_in(const Cell& cell);

struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;  ///< Each as long as `columns`.

  std::vector<std::vector<uint32_t>>
      ops;  ///< By row: the ids of the ops that it is about. May be left empty.

  std::vector<std::string> notes;  ///< What a reader must know to take the figures rightly.
  std::optional<Plot> plot;

  /// The count of columns if there is none of that name.
  size_t column(std::string_view name) const;
  /// Keeps these rows, in this order, and drops the plot.
  void keep_rows(std::span<const uint32_t> order);
  void drop_column(size_t column);
  void drop_empty_columns();
  bool is_numeric(size_t column) const;
  /// The rows' indices by one column: text in natural order, and empty cells last either way.
  std::vector<uint32_t> order_by(size_t column, bool is_descending) const;
};

/// For people, and printable.
std::string cell_text(const Cell& cell);

/// The same without a bar.
std::string plain_text(const Cell& cell);

/// Aligned for a terminal. In all three, control characters are spelled out.
void write_text(const Table& table, Output& out);

/// Text that a spreadsheet would take for a formula gets a leading apostrophe.
void write_csv(const Table& table, Output& out);

void write_markdown(const Table& table, Output& out);

/// An array with an object for each row, to which `add_fields` may add. A key is a column's name with
/// underscores, and an empty cell is null.
void write_json(const Table& table, JsonWriter& json, const std::function<void(size_t row)>& add_fields = {});

}  // namespace irscope::table
