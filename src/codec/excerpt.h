#pragma once

#include "codec/source.h"

namespace irscope {

/// Where an op is written, for people.
struct Excerpt {
  std::string location;  ///< "model.txt:12:3", without the folder.
  size_t first_line = 0;
  std::vector<std::string> lines;  ///< Printable, and cut short if long. None for a binary file.
  bool is_cut = false;
  size_t begin = 0;  ///< The range of the source that the lines come from.
  size_t end = 0;
};

/// From the op's start to that of the next one in the file, or to the end of the block that it opens.
Excerpt excerpt_of(const Source& source, size_t offset, size_t next_offset, size_t most_lines);

}  // namespace irscope
