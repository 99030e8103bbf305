#pragma once

// Handles a file that is truncated while it is mapped, as when a compiler rewrites its dump. Under a
// platform::TruncationGuard the lost part reads as zeros, so code that hands out a result must check for
// that.

#include <string>
#include <string_view>

#include "platform/mapping.h"

namespace irscope {

/// Throws Error if these bytes lie in a mapped file that has been cut short.
void check_truncation(std::string_view bytes);

/// Does the same for every file that has been mapped since this thread last called `start_reading`.
void check_truncation();
void start_reading();

/// Source calls these when it maps and unmaps a file.
void note_mapping(const platform::Mapping& mapping, const std::string& path, uint64_t inode);
void forget_mapping(const platform::Mapping& mapping);

}  // namespace irscope
