#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "platform/file.h"

namespace irscope {

/// A buffered text stream to a file, to standard output or to memory. Throws Error if a write fails.
class Output {
 public:
  /// Collects everything in memory, to be read with `text`.
  Output() = default;
  static Output standard() { return Output(platform::File::standard_output(), "standard output"); }
  static Output standard_error() { return Output(platform::File::standard_error(), "standard error"); }
  /// A regular file is written beside `path` and renamed over it only at `finish`, so a failure leaves the
  /// old file intact.
  static Output file(const std::string& path);

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  Output& operator<<(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= kFlushSize && file_) flush();
    return *this;
  }
  Output& operator<<(std::integral auto number) {
    std::array<char, 24> digits;
    return *this << std::string_view(digits.data(),
                                     std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  }
  /// Rounds to a tenth, which is as fine as a picture needs.
  Output& operator<<(double number);

  void finish();
  const std::string& text() const { return buffer_; }
  /// The path of the file, or the name of the stream.
  const std::string& name() const { return name_; }

  /// Deletes the temporary of the latest file, unless that file is finished. It is safe in a signal handler.
  static void remove_unfinished();

 private:
  static constexpr size_t kFlushSize = size_t{1} << 16;

  Output(platform::File file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}
  /// Writes a new file beside `target`, with the permissions of the one that it is to replace.
  Output(std::string target, std::optional<unsigned> permissions);
  void forget_temporary();
  void flush();

  std::optional<platform::File> file_;
  std::string name_;
  std::string temporary_;
  std::string buffer_;
};

}  // namespace irscope
