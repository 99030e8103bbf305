#pragma once

// Where a compiler that traces a program had to stop, or to start again.

#include <string>
#include <vector>

namespace irscope::formats {

struct GraphBreak {
  bool is_recompilation = false;
  std::string source;  ///< The line of the program, as "file:line". It may be empty.
  std::string reason;
};

struct GraphBreaks {
  std::vector<GraphBreak> all;
  /// Whether the dump is of a kind that has every one of them. Without that, an empty list says nothing.
  bool has_all_breaks = false;
  bool has_all_recompilations = false;
};

/// Reads a log, or the logs in a folder or an archive. Throws Error.
GraphBreaks read_graph_breaks(const std::string& path);

}  // namespace irscope::formats
