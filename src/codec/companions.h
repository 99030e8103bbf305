#pragma once

// The files that are read on behalf of another without being named: a model's weights, the trace in a folder.
// They must not be overwritten, and what was made from them is stale once they change.

#include <cstdint>
#include <string>
#include <vector>

namespace irscope {

/// Of a file's path, size, identity and time of change; 0 if there is no such file.
uint64_t stamp_of_file(const std::string& path);

/// A companion that is looked for and absent counts too, since it may appear.
void note_companion(const std::string& owner, const std::string& path);

/// Those that exist.
std::vector<std::string> companions_of(const std::string& owner);
/// Those of all files that this process has read.
std::vector<std::string> all_companions();

/// It is 0 until one of the file's companions changes, and takes a new value whenever one does.
uint64_t stamp_of_companions(const std::string& owner);

}  // namespace irscope
