#include "base/text.h"

#include "base/real_from_chars.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <span>

namespace irscope {
namespace {

bool is_unprintable(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

/// Removes the leading digits from `text`, and returns them without their leading zeros.
std::string_view take_number(std::string_view& text) {
  const size_t end = std::min(text.find_first_not_of("0123456789"), text.size());
  const size_t begin = std::min(text.find_first_not_of('0'), end);
  const std::string_view digits = text.substr(begin, end - begin);
  text.remove_prefix(end);
  return digits;
}

}  // namespace

char32_t next_code_point(std::string_view text, size_t& at) {
  const auto lead = static_cast<unsigned char>(text[at++]);
  if (lead < 0x80) return lead;
  const size_t more = 1 + (lead >= 0xE0) + (lead >= 0xF0);  // The number of continuation bytes.
  if (lead < 0xC2 || lead > 0xF4 || text.size() - at < more) return kBadByte;
  char32_t c = lead & (0x3F >> more);
  for (size_t i = 0; i < more; ++i) {
    const auto next = static_cast<unsigned char>(text[at + i]);
    if ((next & 0xC0) != 0x80) return kBadByte;
    c = (c << 6) | (next & 0x3F);
  }
  constexpr std::array<char32_t, 4> kLeast = {0, 0x80, 0x800, 0x10000};
  if (c < kLeast[more] || c > 0x10FFFF || (c >= 0xD800 && c <= 0xDFFF)) return kBadByte;
  at += more;
  return c;
}

bool is_wide(char32_t c) {
  return (c >= 0x1100 && c <= 0x115F) || (c >= 0x2E80 && c <= 0xD7A3) || (c >= 0xF900 && c <= 0xFAFF) ||
         (c >= 0xFE30 && c <= 0xFF60) || (c >= 0x1F300 && c <= 0x3FFFD);
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= 0x20 && c < 0x7F; })) return std::string(text);
  std::string out;
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    const char32_t c = next_code_point(text, at);
    if (c != kBadByte && !is_unprintable(c)) {
      out += text.substr(start, at - start);
    } else if (const size_t escape = std::u32string_view(U"\n\t\r").find(c); escape != std::string::npos) {
      out += {'\\', "ntr"[escape]};
    } else if (at - start == 1) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[start]));
    } else {
      out += fmt::format("\\u{:04x}", static_cast<uint32_t>(c));
    }
  }
  return out;
}

std::string elide(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  size_t length = 0;
  for (size_t at = 0; at < text.size(); ++length) next_code_point(text, at);
  if (length <= limit) return std::string(text);
  const auto offset_of = [&](size_t character) {
    size_t at = 0;
    while (character-- > 0) next_code_point(text, at);
    return at;
  };
  const size_t head = (limit - 1) * 2 / 5;
  const size_t tail = limit - 1 - head;
  return fmt::format("{}…{}", text.substr(0, offset_of(head)), text.substr(offset_of(length - tail)));
}

std::string lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

size_t find_in_long(std::string_view text, std::string_view part, size_t at) {
  // Tests sixteen offsets at a time (SIMD) for the first and last characters of `part`. Spaces are too common
  // to filter well, so they are not chosen.
  using Chunk [[gnu::vector_size(16)]] = char;
  const size_t first = part.find_first_not_of(' ');
  const size_t last = part.find_last_not_of(' ');
  if (first == last) return text.find(part, at);
  const Chunk wanted_first = Chunk{} + part[first];
  const Chunk wanted_last = Chunk{} + part[last];
  for (; at + part.size() + sizeof(Chunk) <= text.size(); at += sizeof(Chunk)) {
    Chunk firsts;
    Chunk lasts;
    std::memcpy(&firsts, &text[at + first], sizeof(Chunk));
    std::memcpy(&lasts, &text[at + last], sizeof(Chunk));
    const auto hits =
        std::bit_cast<std::array<uint64_t, 2>>((firsts == wanted_first) & (lasts == wanted_last));
    if ((hits[0] | hits[1]) == 0) continue;
    if (const size_t found = text.substr(at, sizeof(Chunk) + part.size() - 1).find(part);
        found != std::string_view::npos)
      return at + found;
  }
  return text.find(part, at);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find(separator, begin), text.size());
    if (end > begin) pieces.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return pieces;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) out += separator;
    out += parts[i];
  }
  return out;
}

bool fits_glob(std::string_view pattern, std::string_view text) {
  const size_t first = pattern.find('*');
  if (first == std::string_view::npos) return pattern == text;
  const size_t last = pattern.rfind('*');
  const std::string_view head = pattern.substr(0, first);
  const std::string_view tail = pattern.substr(last + 1);
  if (text.size() < head.size() + tail.size() || !text.starts_with(head) || !text.ends_with(tail))
    return false;
  text = text.substr(head.size(), text.size() - head.size() - tail.size());
  for (std::string_view piece : split(pattern.substr(first, last - first), '*')) {
    const size_t at = text.find(piece);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + piece.size());
  }
  return true;
}

std::optional<int64_t> parse_int(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> parse_double(std::string_view text) {
  double number = 0;
  const auto [end, error] = real_from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string without_all(std::string_view text, std::string_view part) {
  std::string rest;
  for (size_t at = 0; !part.empty() && (at = text.find(part)) != std::string_view::npos;) {
    rest += text.substr(0, at);
    text.remove_prefix(at + part.size());
  }
  return rest.append(text);
}

std::string with_commas(int64_t number) {
  std::string digits = std::to_string(number);
  const size_t first = number < 0 ? 1 : 0;
  for (size_t at = digits.size(); at > first + 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(static_cast<int64_t>(count)), noun, count == 1 ? "" : "s");
}

namespace {

std::string with_prefix(double number, double step, std::span<const std::string_view> prefixes) {
  size_t index = 0;
  for (; index + 1 < prefixes.size() && std::abs(number) >= 999.5; ++index) number /= step;
  const double size = std::abs(number);
  int decimals = size >= 9.995 ? 1 : 2;
  if (size >= 99.95 || (index == 0 && number == std::round(number))) decimals = 0;
  return std::string(trim(fmt::format("{:.{}f} {}", number, decimals, prefixes[index])));
}

}  // namespace

std::string in_thousands(double number) {
  return with_prefix(number, 1000, std::to_array<std::string_view>({"", "K", "M", "G", "T", "P", "E"}));
}

std::string bytes_text(double bytes) {
  return with_prefix(bytes, 1024, std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB", "PiB"}));
}

std::string time_text(double microseconds) {
  if (microseconds == 0) return "0";
  return with_prefix(microseconds * 1000, 1000, std::to_array<std::string_view>({"ns", "µs", "ms", "s"}));
}

bool natural_less(std::string_view a, std::string_view b) {
  std::string_view x = a;
  std::string_view y = b;
  while (!x.empty() && !y.empty()) {
    if (kDigitChars.has(x[0]) && kDigitChars.has(y[0])) {
      const std::string_view m = take_number(x);
      const std::string_view n = take_number(y);
      if (m != n) return m.size() != n.size() ? m.size() < n.size() : m < n;
    } else if (x[0] != y[0]) {
      return x.substr(0, 1) < y.substr(0, 1);
    } else {
      x.remove_prefix(1);
      y.remove_prefix(1);
    }
  }
  return x.empty() && y.empty() ? a < b : x.empty();
}

}  // namespace irscope
