#pragma once

// The C library's conversions of text.

#include <functional>
#include <optional>
#include <string_view>

namespace irscope::platform {

/// Converts text in that encoding to UTF-8, and hands it to `write` in pieces. Returns the number of bytes
/// before the first invalid one, or nothing if the system lacks the encoding.
std::optional<size_t> convert_to_utf8(std::string_view bytes, const char* encoding,
                                      const std::function<void(std::string_view)>& write);

/// Makes UTF-8 the encoding of this thread's locale for as long as it lives.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  void* own_;
  void* outer_;
};

}  // namespace irscope::platform
