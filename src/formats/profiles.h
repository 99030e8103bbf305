#pragma once

// The profiles of every framework, known by their content.

#include <string>
#include <vector>

#include "base/output.h"
#include "codec/source.h"
#include "ir/profile.h"

namespace irscope::formats {

/// Of a source as `prepared` gives it. Never throws.
bool is_profile(const Source& source);

/// Reads a file, or the one profile in a folder. Damage gives what came before it, with a warning. Throws
/// Error if there is no profile or no time in it.
ir::Profile read_profile(const std::string& path);

/// Writes one Chrome trace of them all, each with processes of its own, and leaves `out` to be finished.
/// Returns a located warning for whatever could not be carried over. Throws Error, before writing anything,
/// if a path is no profile.
std::vector<std::string> write_merged_trace(const std::vector<std::string>& paths, Output& out);

}  // namespace irscope::formats
