#include "formats/trace/items.h"

#include <bit>
#include <cstdint>
#include <cstring>

#include "base/text.h"
#include "codec/json.h"

namespace irscope::formats::trace {
namespace {

bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

const char* past_blanks(const char* at, const char* end) {
  while (at < end && is_blank(*at)) ++at;
  return at;
}

/// Finds the first quote or backslash, or `end`. Strings are too short for memchr to pay, so this tests eight
/// bytes at a time with the SWAR test for a zero byte.
inline const char* string_stop(const char* at, const char* end) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (; std::endian::native == std::endian::little && end - at >= 8; at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, at, 8);
    const uint64_t quotes = word ^ (kOnes * '"');
    const uint64_t slashes = word ^ (kOnes * '\\');
    const uint64_t zeros = (((quotes - kOnes) & ~quotes) | ((slashes - kOnes) & ~slashes)) & (kOnes << 7);
    if (zeros != 0) return at + std::countr_zero(zeros) / 8;
  }
  while (at < end && *at != '"' && *at != '\\') ++at;
  return at;
}

// Each of these starts at a value's first byte, and gives null if the text ends before the value does.

inline const char* past_string(const char* at, const char* end) {
  for (at = string_stop(at + 1, end); at < end; at = string_stop(at + 2, end)) {
    if (*at == '"') return at + 1;
    if (end - at < 2) break;
  }
  return nullptr;
}

const char* past_brackets(const char* at, const char* end) {
  size_t depth = 0;
  while (at != nullptr && at < end) {
    if (*at == '"') {
      at = past_string(at, end);
      continue;
    }
    const int folded = *at++ | 0x20;  // Makes square brackets curly.
    if (folded == '{') ++depth;
    if (folded == '}' && --depth == 0) return at;
  }
  return nullptr;
}

const char* past_word(const char* at, const char* end) {
  while (at < end && !is_blank(*at) && *at != ',' && *at != '}' && *at != ']') ++at;
  return at < end ? at : nullptr;
}

inline const char* past_value(const char* at, const char* end) {
  if (*at == '"') return past_string(at, end);
  return *at == '{' || *at == '[' ? past_brackets(at, end) : past_word(at, end);
}

}  // namespace

Items::Items(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {
  if (take('{')) {
    closer_ = '}';
  } else if (take('[')) {
    closer_ = ']';
  }
}

inline bool Items::take(char c) {
  at_ = past_blanks(at_, end_);
  if (at_ == end_ || *at_ != c) return false;
  ++at_;
  return true;
}

bool Items::enter() {
  if (closer_ == 0 || is_closed_) return false;
  const bool may_follow = is_first_ || take(',');
  is_first_ = false;
  is_closed_ = take(closer_);  // Writers that stream leave a comma before it.
  if (is_closed_ || !may_follow || at_ == end_) return false;
  if (closer_ == ']') return true;
  if (*at_ != '"') return false;
  const char* past = past_string(at_, end_);
  if (past == nullptr) {
    at_ = end_;
    return false;
  }
  key_ = {at_ + 1, past - 1};
  at_ = past;
  if (!take(':')) return false;
  at_ = past_blanks(at_, end_);
  return at_ < end_;
}

bool Items::skip() {
  const char* past = past_value(at_, end_);
  value_ = {at_, past == nullptr ? at_ : past};
  at_ = past == nullptr ? end_ : past;
  return !value_.empty();
}

std::string_view member(std::string_view object, std::string_view key) {
  for (Items items(object); items.next();) {
    if (items.key() == key) return items.value();
  }
  return {};
}

std::string unescaped(std::string_view text) {
  if (!contains(text, "\\")) return std::string(text);
  const json::Document document = json::Document::salvage("[\"" + std::string(text) + "\"]");
  return std::string(document.root()[0].is_string() ? document.root()[0].as_string() : text);
}

std::optional<PreciseTime> precise_number(std::string_view value) {
  constexpr size_t kMostDigits = 19;
  value = bare(value);
  size_t at = 0;
  const auto digits = [&](uint64_t& scale) {
    uint64_t sum = 0;
    const size_t end = std::min(value.size(), at + kMostDigits);
    for (; at < end && value[at] >= '0' && value[at] <= '9'; ++at, scale *= 10)
      sum = sum * 10 + (value[at] - '0');
    return sum;
  };
  uint64_t scale = 1;
  PreciseTime number = PreciseTime::of_integer(digits(scale));
  if (at > 0 && at < value.size() && value[at] == '.') {
    ++at;
    scale = 1;
    const auto fraction = static_cast<double>(digits(scale));
    number = number + fraction / static_cast<double>(scale);
  }
  if (at > 0 && at == value.size()) return number;
  return parse_double(trim(value));
}

}  // namespace irscope::formats::trace
