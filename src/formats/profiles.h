#pragma once

// Reads the profiles of every framework. The format is detected from the content.

#include <string>
#include <vector>

#include "base/output.h"
#include "codec/source.h"
#include "ir/profile.h"

namespace irscope::formats {

/// The source must have been through `prepared`. Never throws.
bool is_profile(const Source& source);

/// Lists the files that `read_profile` needs for that file or folder. Throws Error.
std::vector<std::string> files_of_profile(const std::string& path);

/// Reads a file, or the one profile in a folder. Damage gives what came before it, with a warning. Throws
/// Error if there is no profile or no time in it. `with_calls` asks for `Profile::calls`, which a graph
/// needs.
ir::Profile read_profile(const std::string& path, bool with_calls = false);

/// Merges the profiles into one Chrome trace, in which each has its own processes. The caller finishes `out`.
/// Returns a located warning for whatever could not be carried over. Throws Error, before writing anything,
/// if a path is not a profile.
std::vector<std::string> write_merged_trace(const std::vector<std::string>& paths, Output& out);

}  // namespace irscope::formats
