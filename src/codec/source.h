#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "platform/mapping.h"

namespace irscope {

/// The bytes of one input, with the mapping from an offset to a location that a person can find. A file is
/// memory-mapped, so what is never looked at is never read. It is safe to share between threads.
class Source {
 public:
  /// The files of an archive, by their paths in it. Each is a range of `bytes`.
  struct Archive {
    struct Member {
      size_t offset = 0;
      size_t size = 0;
      std::string damage;
    };

    std::string path;
    std::shared_ptr<const Source> bytes;
    std::map<std::string, Member, std::less<>> members;
    std::string damage;  ///< Why members may be missing; empty if none are.
  };

  /// "-" is standard input. Throws Error if the file cannot be read.
  static std::shared_ptr<const Source> open(const std::string& path);
  /// Like `open`, for a file that is already open. Throws std::system_error.
  static std::shared_ptr<const Source> of_file(const platform::File& file, const std::string& path);
  /// Bytes held in memory, with no files beside them.
  static std::shared_ptr<const Source> from_bytes(std::string path, std::string bytes);
  /// Null if there is no such member.
  static std::shared_ptr<const Source> in_archive(const std::shared_ptr<const Archive>& archive,
                                                  std::string_view name);

  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  /// Returns a Source with the same path and siblings but other bytes, after unpacking or cleaning. Cleaning
  /// must keep the line numbers.
  std::shared_ptr<const Source> with_bytes(std::string bytes, const std::string& damage = {}) const;
  std::shared_ptr<const Source> with_bytes(std::shared_ptr<const Source> bytes,
                                           const std::string& damage) const;

  const std::string& path() const { return path_; }
  std::string_view bytes() const { return platform::page_in(bytes_); }
  /// These spare a browser from reading a whole file. Only the parts of `lazy_bytes` that have been given to
  /// `platform::page_in` may be touched.
  size_t size() const { return bytes_.size(); }
  std::string_view head(size_t size) const { return platform::page_in(bytes_.substr(0, size)); }
  std::string_view lazy_bytes() const { return bytes_; }
  /// Why the bytes may end early; empty if nothing says that they do.
  const std::string& damage() const { return damage_; }
  /// False if the start of the file has control bytes that no text has.
  bool is_text() const;

  /// Opens the regular file at a path relative to this one's folder, on disk or in the same archive, without
  /// unpacking or cleaning it. Returns null if there is none, or if the path leaves the folder. Throws Error
  /// if it cannot be read. `levels_up` starts from a parent folder, and must not be used with a name that
  /// comes from a file.
  std::shared_ptr<const Source> sibling(std::string_view name, size_t levels_up = 0) const;
  /// Returns the sorted names of the files in this one's folder.
  std::vector<std::string> sibling_names() const;

  /// Returns "path:line:column" for text and "path: byte N" otherwise. The first call on a text reads all of
  /// it.
  std::string location(size_t offset) const;

 private:
  Source() = default;
  /// Returns the folder with its trailing slash. In an archive it is relative to the archive's root.
  std::string folder() const;

  std::string path_;
  std::string owned_;
  std::shared_ptr<const Source> kept_;
  std::string_view bytes_;
  std::string damage_;
  std::shared_ptr<const Archive> archive_;
  std::unique_ptr<platform::Mapping> mapping_;
  bool is_on_disk_ = false;
  mutable std::once_flag indexed_;
  // The number of newlines before each block of kLineIndexBlock bytes.
  mutable std::vector<size_t> lines_before_;
};

}  // namespace irscope
