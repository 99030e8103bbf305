#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// The bytes of one input, with the way back from an offset to a place a person can find.
/// A file is mapped, so what is never looked at is never read. Safe to share between threads.
class Source {
 public:
  /// Throws Error if the file cannot be read.
  static std::shared_ptr<const Source> open(const std::string& path);

  /// For a process that outlives changes to its files: what is cut off a mapped file then reads as zeros,
  /// where it would kill the process.
  static void survive_truncation();

  /// Bytes held in memory. For a cleaned copy of a file, pass its path and keep its lines.
  static std::shared_ptr<const Source> from_bytes(std::string path, std::string bytes);

  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  const std::string& path() const { return path_; }
  std::string_view bytes() const { return bytes_; }
  /// Whether it is a regular file, and so has a folder in which others may belong to it.
  bool is_file() const { return mapped_; }
  /// The regular file of that name in the same folder, as it is; null if there is none, or this is no file.
  std::shared_ptr<const Source> sibling(std::string_view name) const;
  /// The names of all those, sorted.
  std::vector<std::string> sibling_names() const;
  /// False if the start of the file has control bytes that no text has.
  bool is_text() const;

  /// "path:line:column" in text and "path: byte N" otherwise. The first call on a text reads all of it.
  std::string place(size_t offset) const;

 private:
  Source() = default;

  std::string path_;
  std::string owned_;
  std::string_view bytes_;
  bool mapped_ = false;
  mutable std::once_flag indexed_;
  mutable std::vector<size_t> lines_before_;  // The count of newlines before each stretch of bytes.
};

}  // namespace irscope
