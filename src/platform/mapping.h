#pragma once

// Makes a file's bytes addressable without reading them.
//
// An operating system reads a page when it is first touched. A browser cannot, so there a mapping only
// reserves addresses, and code must call `page_in` before it touches them. `Source::bytes` does that for all
// of a file, so only the readers that skip weights need to know.

#include <memory>
#include <string>
#include <string_view>

#include "platform/file.h"

namespace irscope::platform {

class Mapping {
 public:
  /// Returns null if the file is of a kind that cannot be mapped. Throws std::system_error if it is too large
  /// for the address space.
  static std::unique_ptr<Mapping> of(const File& file, uint64_t size);

  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::string_view bytes() const { return bytes_; }
  /// Whether a page was read as zeros under a TruncationGuard.
  bool has_faulted() const;

  struct State;

 private:
  Mapping(std::string_view bytes, State* state) : bytes_(bytes), state_(state) {}

  std::string_view bytes_;
  [[maybe_unused]] State* state_;  // A browser looks it up by address instead.
};

/// While a guard lives, the truncated part of a mapped file reads as zeros instead of killing the process. A
/// fault in any other memory goes to the previous SIGBUS handler, which is restored when the last guard ends.
class TruncationGuard {
 public:
  TruncationGuard();
  TruncationGuard(const TruncationGuard&) = delete;
  TruncationGuard& operator=(const TruncationGuard&) = delete;
  ~TruncationGuard();
};

/// Makes the bytes readable, and returns them. They need not be part of a mapping.
inline std::string_view page_in(std::string_view bytes);
/// Whether `page_in` has nothing to do.
inline bool is_paged_in(std::string_view bytes);
/// Returns a readable view of the same contents without paging them in. It may be a copy in `buffer`.
inline std::string_view read_through(std::string_view bytes, std::string& buffer);

#ifdef __EMSCRIPTEN__
inline constexpr bool kCanMapFiles = false;

namespace browser {
void page_in(std::string_view bytes);
bool is_paged_in(std::string_view bytes);
std::string_view read_through(std::string_view bytes, std::string& buffer);
/// It is told of each long read, with the offset that has been reached and the size of the file.
inline void (*on_read)(size_t done, size_t total) = nullptr;
}  // namespace browser

inline std::string_view page_in(std::string_view bytes) {
  browser::page_in(bytes);
  return bytes;
}
inline bool is_paged_in(std::string_view bytes) { return browser::is_paged_in(bytes); }
inline std::string_view read_through(std::string_view bytes, std::string& buffer) {
  return browser::read_through(bytes, buffer);
}
#else
inline constexpr bool kCanMapFiles = true;

inline std::string_view page_in(std::string_view bytes) { return bytes; }
inline bool is_paged_in(std::string_view /*bytes*/) { return true; }
inline std::string_view read_through(std::string_view bytes, std::string& /*buffer*/) { return bytes; }
#endif

}  // namespace irscope::platform
