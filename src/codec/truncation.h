#pragma once

// A file that is cut short while it is mapped, as when a compiler writes its dump again.

#include <sys/stat.h>

#include <string>
#include <string_view>

namespace irscope {

/// While one of these lives, what is cut off a file that a Source has mapped reads as zeros, where it would
/// kill the process. Whoever hands out a result must then check it, in one of the two ways below. A fault in
/// any other memory goes to whatever handled SIGBUS before, and that is put back when the last guard ends.
class TruncationGuard {
 public:
  TruncationGuard();
  TruncationGuard(const TruncationGuard&) = delete;
  TruncationGuard& operator=(const TruncationGuard&) = delete;
  ~TruncationGuard();
};

/// Throws Error if these bytes lie in a mapped file that has been cut short.
void check_truncation(std::string_view bytes);

/// The same for every file that has been mapped since this thread last called `start_reading`.
void check_truncation();
void start_reading();

/// For Source.
void note_mapping(std::string_view bytes, const std::string& path, const struct stat& status);
void forget_mapping(std::string_view bytes);

}  // namespace irscope
