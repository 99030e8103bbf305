#include "codec/excerpt.h"

#include <algorithm>

#include "base/text.h"

namespace irscope {
namespace {

constexpr size_t kLongestLine = 1200;
/// What is before an op on its line is shown, unless there is so much that it must be other ops.
constexpr size_t kLongestLead = 200;

size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

}  // namespace

Excerpt excerpt_of(const Source& source, size_t offset, size_t next_offset, size_t most_lines) {
  const std::string place = source.location(offset);
  Excerpt excerpt = {place.substr(source.path().rfind('/') + 1)};
  if (!source.is_text() || offset >= source.size()) return excerpt;
  const std::string_view text = source.bytes();
  excerpt.first_line =
      parse_int(split(std::string_view(place).substr(source.path().size()), ':')[0]).value_or(0);
  const size_t lead = std::min(offset, kLongestLead);
  const size_t newline = text.substr(offset - lead, lead).rfind('\n');
  const bool is_crowded = next_offset - offset < kLongestLine &&
                          !contains(text.substr(offset, kLongestLine), "\n") &&
                          text.size() - offset > kLongestLine;
  const bool has_own_line = (newline != std::string_view::npos || lead == offset) && !is_crowded;
  size_t at = has_own_line ? offset - lead + (newline + 1) : offset;  // npos + 1 is 0.
  excerpt.begin = excerpt.end = at;
  const size_t indent = indent_of(text.substr(at, kLongestLead));
  while (at < text.size() && excerpt.lines.size() < most_lines) {
    const size_t end = std::min(has_own_line ? text.find('\n', at) : next_offset, text.size());
    std::string_view line = text.substr(at, end - at);
    if (line.ends_with('\r')) line.remove_suffix(1);
    const bool closes = trim(line).starts_with('}') || trim(line).starts_with(')');
    if (!excerpt.lines.empty() && (end > next_offset || indent_of(line) + (closes ? 1 : 0) <= indent))
      return excerpt;
    line.remove_prefix(std::min(indent, indent_of(line)));
    excerpt.lines.push_back(printable(line.substr(0, kLongestLine)) +
                            (line.size() > kLongestLine ? "…" : ""));
    excerpt.end = has_own_line ? end : std::min(end, at + kLongestLine + 1);
    if (!has_own_line) return excerpt;
    at = end + 1;
  }
  excerpt.is_cut = at < text.size();
  return excerpt;
}

}  // namespace irscope
