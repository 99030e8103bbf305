#pragma once

// Files, by their descriptors. Every failure throws std::system_error, to which the caller adds the path.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace irscope::platform {

struct FileStatus {
  enum class Kind : uint8_t { Regular, Folder, Other };

  Kind kind = Kind::Other;
  uint64_t size = 0;
  uint64_t inode = 0;
  unsigned permissions = 0;
};

/// Follows symbolic links. Returns nothing if there is no such file.
std::optional<FileStatus> status_of(const std::string& path);

/// An open file, which is closed when this is destroyed. The standard streams stay open.
class File {
 public:
  static File standard_input() { return File(0); }
  static File standard_output() { return File(1); }
  static File standard_error() { return File(2); }
  static File open_to_read(const std::string& path);
  /// Empties the file if it exists.
  static File open_to_write(const std::string& path);
  /// Fails if the file exists.
  static File create(const std::string& path);
  /// A file with no name in the temporary folder.
  static File temporary();

  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  /// Opens the same file once more.
  File duplicate() const;
  int descriptor() const { return descriptor_; }
  FileStatus status() const;
  bool is_terminal() const;

  std::string read_to_end() const;
  /// Fills all of `bytes` from that offset.
  void read_at(uint64_t offset, std::span<char> bytes) const;
  void write(std::string_view bytes) const;
  void set_permissions(unsigned permissions) const;
  /// Unlike the destructor, it reports a write that failed late.
  void close();

 private:
  explicit File(int descriptor);

  int descriptor_;
};

/// Ignores failure. It is safe in a signal handler.
void remove_file(const char* path);

}  // namespace irscope::platform
