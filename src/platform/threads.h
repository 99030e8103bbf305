#pragma once

#include <cstddef>

namespace irscope::platform {

/// A page can share memory among threads only if its server sends special headers, so it has one thread.
#ifdef __EMSCRIPTEN__
inline constexpr bool kHasThreads = false;
#else
inline constexpr bool kHasThreads = true;
#endif

/// How many threads can run at once for this process.
size_t core_count();

/// Lowers the priority of this thread and of those that it starts, where the system can.
void run_in_background();

}  // namespace irscope::platform
