#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace irscope {

/// Trouble that ends a command. The message is complete: the place, the cause and what to try.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A fault at a byte offset of the text or bytes being parsed. The message has the cause alone; whoever
/// catches it knows the file, and turns it into a located warning or an Error.
class ParseError : public std::runtime_error {
 public:
  ParseError(size_t offset, const std::string& cause) : std::runtime_error(cause), offset_(offset) {}
  size_t offset() const { return offset_; }

 private:
  size_t offset_;
};

}  // namespace irscope
