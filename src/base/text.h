#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/chars.h"

namespace irscope {

/// What `next_code_point` gives for a byte that is not part of valid UTF-8.
inline constexpr char32_t kBadByte = 0x110000;

/// Decodes the character at `at`, which must be inside `text`, and moves `at` past it.
char32_t next_code_point(std::string_view text, size_t& at);

/// Whether a terminal or a font gives the character two columns, as with Chinese.
bool is_wide(char32_t c);

/// Returns `text` as valid UTF-8 on one line. Control characters, direction overrides and stray bytes are
/// escaped (`\n`, `\x1b`), so a name can neither drive a terminal nor break a document.
std::string printable(std::string_view text);

/// Shortens `text` to `limit` characters with an ellipsis in the middle, where names differ least.
std::string elide(std::string_view text, size_t limit);

constexpr std::string_view trim(std::string_view text) {
  text.remove_prefix(kSpaceChars.skip(text));
  while (!text.empty() && kSpaceChars.has(text.back())) text.remove_suffix(1);
  return text;
}
std::string lower(std::string_view text);
constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
/// The same as `text.find`, and faster in a long text in which the first character of `part` is common.
size_t find_in_long(std::string_view text, std::string_view part, size_t at = 0);
/// Takes the first line off `text`, and returns it without its newline.
constexpr std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}
/// Whether `pattern`, in which * stands for any run of characters, matches all of `text`.
bool fits_glob(std::string_view pattern, std::string_view text);
/// The non-empty pieces between separators.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Splits `text` into lines without their newlines. Empty lines are kept.
std::vector<std::string_view> lines_of(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Parses all of `text` as a decimal number. Returns nothing if any of it is left over.
std::optional<int64_t> parse_int(std::string_view text);
std::optional<double> parse_double(std::string_view text);

/// Formats 1234567 as "1,234,567".
std::string with_commas(int64_t number);
/// Removes each occurrence of `part`, which may be empty.
std::string without_all(std::string_view text, std::string_view part);
/// Formats a count with its noun, as in "1 op" and "2,000 ops".
std::string counted(uint64_t count, std::string_view noun);

/// Formats three significant digits and a prefix in steps of 1000, as in "4.09 G".
std::string in_thousands(double number);
/// Formats a size, as in "912 B" and "3.67 MiB".
std::string bytes_text(double bytes);
/// Formats a duration, as in "850 ns", "12.3 µs" and "1.20 s".
std::string time_text(double microseconds);

/// Orders runs of digits by value: "2" comes before "10".
bool natural_less(std::string_view a, std::string_view b);

}  // namespace irscope
