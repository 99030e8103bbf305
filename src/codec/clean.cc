#include "codec/clean.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "codec/prefixes.h"
#include "codec/spool.h"
#include "platform/text.h"

namespace irscope {
namespace {

/// The result of a cleaning step, or null if the step had nothing to do. It is a Source and not a string
/// because a log may be larger than the heap.
using Cleaned = std::shared_ptr<const Source>;

/// Returns the encoding that a UTF-16 or UTF-32 byte order mark announces, or null if there is none.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with(std::string_view("\xFF\xFE\0\0", 4))) return "UTF-32";
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ? "UTF-16" : nullptr;
}

std::shared_ptr<const Source> as_utf8(const Source& source, const char* encoding) {
  SpillingBuffer text;
  const std::optional<size_t> valid = platform::convert_to_utf8(
      source.bytes(), encoding, [&](std::string_view piece) { text.append(piece); });
  if (!valid)
    throw Error(source.path() + ": this system cannot decode " + encoding + "; save the file as UTF-8");
  return source.with_bytes(
      text.finish(), valid == source.size() ? "" : fmt::format("byte {} is not valid {}", *valid, encoding));
}

Cleaned finished_with(SpillingBuffer& plain, std::string_view rest) {
  plain.append(rest);
  return plain.finish();
}

Cleaned without_byte_order_mark(std::string_view text) {
  SpillingBuffer plain;
  return text.starts_with("\xEF\xBB\xBF") ? finished_with(plain, text.substr(3)) : nullptr;
}

/// A lone carriage return ends a line only in a text with no newline. Elsewhere it comes from a progress bar,
/// and becomes a space.
Cleaned with_plain_newlines(std::string_view text) {
  if (!contains(text, "\r")) return nullptr;
  const std::string_view lone = contains(text, "\n") ? " " : "\n";
  SpillingBuffer plain;
  for (size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r')) {
    plain.append(text.substr(0, at));
    text.remove_prefix(at + 1);
    if (lone == "\n" || !(text.empty() || text.starts_with('\n') || text.starts_with('\r')))
      plain.append(lone);
  }
  return finished_with(plain, text);
}

Cleaned without_zeros(std::string_view text) {
  if (text.find('\0') == std::string_view::npos) return nullptr;
  SpillingBuffer plain;
  for (size_t at = text.find('\0'); at != std::string_view::npos; at = text.find('\0')) {
    plain.append(text.substr(0, at));
    plain.append(" ");
    text.remove_prefix(at + 1);
  }
  return finished_with(plain, text);
}

Cleaned without_colours(std::string_view text) {
  if (!contains(text, "\x1B[")) return nullptr;
  SpillingBuffer plain;
  for (size_t at = text.find("\x1B["); at != std::string_view::npos; at = text.find("\x1B[")) {
    plain.append(text.substr(0, at));
    const size_t end = std::min(text.find_first_not_of("0123456789;:?", at + 2), text.size());
    text.remove_prefix(end < text.size() && text[end] >= '@' ? end + 1 : end);
  }
  return finished_with(plain, text);
}

/// Whether the line is a Markdown code fence. Tildes also underline code in a traceback, so they count only
/// as exactly three at the margin, followed by at most a word.
bool is_fence(std::string_view line) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0; };
  return trim(line).starts_with("```") ||
         (line.starts_with("~~~") && std::ranges::all_of(trim(line.substr(3)), is_letter));
}

/// Empties the lines outside the fences. With several blocks, the line before each stays, since it may name
/// the stage.
Cleaned without_markdown(std::string_view text) {
  constexpr size_t kLongestPreamble = 1 << 14;
  const std::vector<std::string_view> head = lines_of(text.substr(0, kLongestPreamble));
  if (std::ranges::none_of(head, is_fence)) return nullptr;
  std::vector<std::string_view> lines = lines_of(text);
  const bool has_several = std::ranges::count_if(lines, is_fence) > 2;
  bool is_inside = false;
  std::pair<std::string_view*, std::string_view> heading;
  for (std::string_view& line : lines) {
    const bool is_border = is_fence(line);
    if (is_border && !is_inside && has_several && heading.first != nullptr)
      *std::exchange(heading.first, nullptr) = heading.second;
    if (!is_border && !is_inside && !trim(line).empty()) heading = {&line, line};
    if (is_border || !is_inside) line = {};
    is_inside = is_inside != is_border;
  }
  SpillingBuffer plain;
  for (std::string_view line : lines) {
    plain.append(line);
    plain.append("\n");
  }
  return plain.finish();
}

}  // namespace

std::shared_ptr<const Source> cleaned(std::shared_ptr<const Source> source) {
  if (const char* encoding = wide_encoding(source->head(4))) source = as_utf8(*source, encoding);
  if (!source->is_text()) return source;
  for (auto* step : {without_byte_order_mark, with_plain_newlines, without_zeros, without_colours,
                     without_markdown, without_prefixes}) {
    if (Cleaned text = step(source->bytes())) source = source->with_bytes(std::move(text), "");
  }
  return source;
}

}  // namespace irscope
