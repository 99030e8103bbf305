#pragma once

// Where the members of a zip are, so that each can be mapped or unpacked alone.

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Its offsets and sizes are what the file claims, and may lie outside it.
struct ZipMember {
  std::string name;
  size_t header = 0;  ///< Where its own header starts.
  size_t packed_size = 0;
  size_t size = 0;
  bool is_stored = false;  ///< Neither compressed nor encrypted.
};

struct ZipDirectory {
  std::vector<ZipMember> members;  ///< In the order that they were written.
  /// If not, the directory is missing or damaged, and the members are those found from the file's start.
  bool is_whole = false;
};

/// Reads zip64 too. It touches no member, unless the directory is damaged.
ZipDirectory read_zip_directory(std::string_view zip);

/// As many of the member's packed bytes as are there; none if its header is not.
std::string_view packed_bytes(std::string_view zip, const ZipMember& member);

}  // namespace irscope
