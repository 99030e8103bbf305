#include "codec/proto_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/error.h"
#include "base/real_from_chars.h"
#include "base/text.h"

namespace irscope::proto {
namespace {

constexpr std::string_view kCutShort = "the file ends too early; it may be truncated";

/// Removes a minus sign, and the blanks that may follow it.
bool take_minus(std::string_view& text) {
  if (!text.starts_with('-')) return false;
  text.remove_prefix(text.find_last_of("- \t\r\n", text.find_first_not_of("- \t\r\n")) + 1);
  return true;
}

std::optional<uint64_t> parse_magnitude(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  int base = text.starts_with('0') ? 8 : 10;
  if (is_hex) base = 16;
  const char* end = text.data() + text.size();
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data() + (is_hex ? 2 : 0), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

/// Reads up to `max_digits` digits, moving `p` past them.
uint32_t take_digits(const char*& p, const char* stop, ptrdiff_t max_digits, int base) {
  uint32_t value = 0;
  p = std::from_chars(p, p + std::min(max_digits, stop - p), value, base).ptr;
  return value;
}

void append_code_point(std::string& out, uint32_t code) {
  const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  const uint32_t lead = trailing == 0 ? 0 : 0xFF80U >> trailing;
  out += static_cast<char>(lead | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

}  // namespace

TextReader::TextReader(std::string_view text)
    : begin_(text.data()), end_(begin_ + text.size()), at_(begin_), field_(begin_), closed_(begin_) {
  move_to(text.starts_with("\xEF\xBB\xBF") ? begin_ + 3 : begin_);
}

void TextReader::fail(const char* location, std::string_view cause) const {
  throw ParseError(location - begin_, std::string(location == end_ ? kCutShort : cause));
}

void TextReader::expected(std::string_view what) const {
  const std::string_view ahead(at_, std::min<size_t>(end_ - at_, 20));
  fail(at_,
       fmt::format("expected {}, found '{}'", what, printable(ahead.substr(0, ahead.find_first_of("\r\n")))));
}

void TextReader::too_deep() const { fail(at_, fmt::format("messages nest more than {} deep", kMaxNesting)); }

void TextReader::skip_blanks() {
  while (at_ != end_) {
    if (*at_ == '#') {
      at_ = std::find(at_, end_, '\n');
    } else if (*at_ == ' ' || (*at_ >= '\t' && *at_ <= '\r')) {
      ++at_;
    } else {
      return;
    }
  }
}

bool TextReader::take(char c) {
  if (peek() != c) return false;
  move_to(at_ + 1);
  return true;
}

int TextReader::field_name(Names names) {
  field_ = at_;
  if (peek() == '[') {  // An extension, or the type of an Any.
    at_ = std::find(at_, end_, ']');
    if (!take(']')) expected("']'");
    return kUnlisted;
  }
  const char* stop = std::find_if_not(at_, end_, is_word);
  if (stop == at_) expected("a field name");
  move_to(stop);
  return number_of(names, {field_, stop});
}

int TextReader::slow_step(Names names) {
  if (level_.list != 0) {
    if (take(',')) {
      field_ = at_;
      return level_.list;
    }
    if (!take(']')) expected("',' or ']'");
    level_.list = 0;
  }
  while (true) {
    if (!take(',')) take(';');
    if (level_.closer == 0 && at_ == end_) return 0;
    if (level_.closer != 0 && peek() == level_.closer) return leave();
    const int field = field_name(names);
    if (!take(':') && peek() != '{' && peek() != '<' && peek() != '[') expected("':' or '{'");
    if (!take('[')) return field;
    if (!take(']')) return level_.list = field;
  }
}

void TextReader::skip() {
  if (peek() != '{' && peek() != '<') {
    raw();
    return;
  }
  const size_t depth = outer_.size();
  enter();
  while (outer_.size() > depth) {
    if (step({}) == 0) continue;
    if (peek() == '{' || peek() == '<') {
      enter();
    } else {
      raw();
    }
  }
}

/// A number or an identifier, with its sign.
std::string_view TextReader::scalar() {
  const char* start = at_;
  take('-');
  const auto continues = [&](const char* p) {
    return is_word(*p) || *p == '.' || (p != at_ && (*p == '-' || *p == '+') && (p[-1] | 0x20) == 'e');
  };
  const char* p = at_;
  while (p != end_ && continues(p)) ++p;
  if (p == at_) expected("a value");
  if (p == end_ && !outer_.empty()) fail(p, kCutShort);  // A truncated number would be a wrong one.
  move_to(p);
  return {start, p};
}

int64_t TextReader::slow_integer() {
  const char* start = at_;
  std::string_view text = scalar();
  if (text == "true" || text == "True" || text == "t") return 1;
  if (text == "false" || text == "False" || text == "f") return 0;
  const bool negative = take_minus(text);
  const std::optional<uint64_t> size = parse_magnitude(text);
  if (!size || (negative && *size > uint64_t{1} << 63)) {
    at_ = start;
    expected("a 64-bit integer");
  }
  return static_cast<int64_t>(negative ? 0 - *size : *size);
}

int TextReader::enumerator(Names names) {
  if (peek() != '-' && (peek() < '0' || peek() > '9')) return number_of(names, scalar());
  const int64_t number = integer();
  return number == static_cast<int>(number) ? static_cast<int>(number) : kUnlisted;
}

template <class Real>
Real TextReader::real() {
  const char* start = at_;
  std::string_view text = scalar();
  const bool negative = take_minus(text);
  const char* digits = text.data();
  const char* end = digits + text.size();
  Real value = 0;
  const auto [stop, error] = real_from_chars(digits, end, value);
  const bool is_whole = stop == end || (stop + 1 == end && (*stop | 0x20) == 'f');
  if (error == std::errc::invalid_argument || !is_whole) {
    const std::optional<uint64_t> size = parse_magnitude(text);
    if (!size) {
      at_ = start;
      expected("a number");
    }
    value = static_cast<Real>(*size);
  } else if (error == std::errc::result_out_of_range) {
    value = contains(text, "-") ? 0 : std::numeric_limits<Real>::infinity();
  }
  return negative ? -value : value;
}

float TextReader::float32() { return real<float>(); }
double TextReader::float64() { return real<double>(); }

/// Searches from quote to quote, so the many escapes in a weight cost nothing.
const char* TextReader::closing_quote(const char* open) const {
  for (const char* p = open + 1;; ++p) {
    p = static_cast<const char*>(std::memchr(p, *open, end_ - p));
    if (p == nullptr) fail(open, "the file ends inside this string; it may be truncated");
    const char* run = p;
    while (run[-1] == '\\') --run;
    if ((p - run) % 2 == 0) return p;
  }
}

std::string_view TextReader::raw() {
  const char* start = at_;
  if (peek() == '{' || peek() == '<') {
    const char* field = field_;
    skip();
    field_ = field;
    return {start, closed_};
  }
  if (!is_quote(peek())) return scalar();
  const char* stop = at_;
  while (is_quote(peek())) {
    stop = closing_quote(at_) + 1;
    move_to(stop);
  }
  return {start, stop};
}

/// Appends the escape whose backslash is at `p`, and gives its end.
const char* TextReader::unescape(const char* p, const char* stop) {
  static constexpr std::string_view kLetters = "abfnrtv?\\'\"";
  static constexpr std::string_view kEscaped = "\a\b\f\n\r\t\v?\\'\"";
  const char letter = p[1];
  const char* after = p + 2;
  if (const size_t known = kLetters.find(letter); known != std::string_view::npos) {
    decoded_ += kEscaped[known];
  } else if (letter >= '0' && letter <= '7') {
    after = p + 1;
    decoded_ += static_cast<char>(take_digits(after, stop, 3, 8));
  } else if (letter == 'x' || letter == 'X') {
    decoded_ += static_cast<char>(take_digits(after, stop, 2, 16));
    if (after == p + 2) fail(p, "a \\x escape needs a hexadecimal digit");
  } else if (letter == 'u' || letter == 'U') {
    const int width = letter == 'u' ? 4 : 8;
    uint32_t code = take_digits(after, stop, width, 16);
    if (after - p != 2 + width || code > 0x10FFFF) fail(p, "this escape is not a Unicode character");
    if ((code & ~0x3FFU) == 0xD800 && std::string_view(after, stop).starts_with("\\u")) {
      const char* second = after + 2;
      if (const uint32_t low = take_digits(second, stop, 4, 16); (low & ~0x3FFU) == 0xDC00) {
        code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
        after = second;
      }
    }
    append_code_point(decoded_, code);
  } else {
    fail(p, fmt::format("unknown escape '{}'", printable({p, 2})));
  }
  return after;
}

std::string_view TextReader::decode(std::string_view raw) {
  const char* end = raw.data() + raw.size();
  if (raw[0] == '"' && plain_end(raw.data() + 1) == end - 1) return raw.substr(1, raw.size() - 2);
  const char* resume = at_;
  at_ = raw.data();
  if (!is_quote(peek())) expected("a string");
  decoded_.clear();
  while (at_ < end) {
    const char* stop = closing_quote(at_);
    for (const char* p = at_ + 1; p < stop;) {
      const char* plain = std::find_if(p, stop, [](char c) { return c == '\\' || c == '\n'; });
      decoded_.append(p, plain);
      if (*plain == '\n') fail(at_, "this string is not closed on its line");
      p = plain == stop ? stop : unescape(plain, stop);
    }
    move_to(stop + 1);
  }
  at_ = resume;
  return decoded_;
}

}  // namespace irscope::proto
