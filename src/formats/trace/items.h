#pragma once

// A zero-copy JSON scanner. A trace can be too large to parse into a tree, and most of its bytes are never
// needed. So values are only delimited here, and callers parse those that they want.

#include <optional>
#include <string>
#include <string_view>

#include "formats/precise_time.h"

namespace irscope::formats::trace {

/// Steps through the elements of an array or the members of an object. Never throws.
class Items {
 public:
  /// `text` starts with the opening bracket, and may go on past the closing one. Any other text has no items.
  explicit Items(std::string_view text);

  /// Moves past the next item. Returns false at the end or at a syntax error.
  bool next() { return enter() && skip(); }
  /// Moves to the start of the next value, which is then `rest`. Follow with `skip` or `resume`.
  bool enter();
  bool skip();
  /// Goes on after a value that `inner` has read to its end.
  void resume(const Items& inner) { at_ = inner.at_; }

  std::string_view key() const { return key_; }      ///< Without its quotes, and not unescaped.
  std::string_view value() const { return value_; }  ///< As it is written.
  std::string_view rest() const { return {at_, end_}; }
  /// Whether the closing bracket was reached.
  bool is_closed() const { return is_closed_; }

 private:
  bool take(char c);

  const char* at_;
  const char* end_;
  char closer_ = 0;
  bool is_first_ = true;
  bool is_closed_ = false;
  std::string_view key_;
  std::string_view value_;
};

/// Returns the member's value as it is written, or an empty view if there is no such member.
std::string_view member(std::string_view object, std::string_view key);

/// Strips the quotes from a string, and returns any other value unchanged.
inline std::string_view bare(std::string_view value) {
  return value.size() >= 2 && value[0] == '"' ? value.substr(1, value.size() - 2) : value;
}

/// Decodes the escapes in a string whose quotes are stripped.
std::string unescaped(std::string_view text);

/// Parses a number, quoted or not.
std::optional<PreciseTime> precise_number(std::string_view value);

}  // namespace irscope::formats::trace
