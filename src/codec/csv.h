#pragma once

// Tables of separated values, as a program wrote them or as a spreadsheet saved them again.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope::csv {

struct Row {
  std::vector<std::string> cells;  ///< Unquoted, and without the spaces around them.
  size_t offset = 0;
  bool is_ended = false;  ///< By a newline outside quotes.

  /// Empty for a column that is not there.
  std::string_view operator[](std::optional<size_t> column) const {
    return column && *column < cells.size() ? std::string_view(cells[*column]) : std::string_view();
  }
};

/// Goes through the rows under a header. A copy goes on by itself. The text must outlive it.
class Reader {
 public:
  /// The header is the first line near the top that has a cell `column`, between commas, semicolons, tabs or
  /// bars. Nothing if there is none.
  static std::optional<Reader> under_header(std::string_view text, std::string_view column);

  const Row& header() const { return header_; }
  /// Ignores case, spaces and underscores.
  std::optional<size_t> column(std::string_view name) const;
  /// Passes over empty rows and repeats of the header. False at the end.
  bool next(Row& row);

  /// '.' or ',', by the first number still to come in that column that can be read in only one way, or else
  /// by the separator. Nothing if that leaves "1,234" in doubt.
  std::optional<char> decimal_mark(size_t column) const;

 private:
  Reader(std::string_view text, size_t at, char separator) : text_(text), at_(at), separator_(separator) {}
  void split(Row& row);
  std::string cell();

  std::string_view text_;
  size_t at_;
  char separator_;
  Row header_;
};

/// A number whose thousands may be set apart by the other mark, by spaces or by apostrophes.
std::optional<double> number(std::string_view cell, char decimal_mark);

}  // namespace irscope::csv
