#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace irscope {

/// The message for std::bad_alloc, and for a file that is too large to be mapped. The browser build looks for
/// it, to say what to do instead.
inline constexpr const char* kOutOfMemory = "out of memory";

/// An error that ends a command. The message is complete: it gives the location, the cause and what to try.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An error at a byte offset of the input being parsed. The message gives only the cause; the caller that
/// catches it knows the file, and turns it into a located warning or an Error.
class ParseError : public std::runtime_error {
 public:
  ParseError(size_t offset, const std::string& cause) : std::runtime_error(cause), offset_(offset) {}
  size_t offset() const { return offset_; }

 private:
  size_t offset_;
};

/// Returns what a user should be told of any exception.
inline std::string message_of(const std::exception& error) {
  if (dynamic_cast<const Error*>(&error) != nullptr) return error.what();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return kOutOfMemory;
  return std::string("internal error: ") + error.what();
}

}  // namespace irscope
