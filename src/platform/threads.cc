#include "platform/threads.h"

#include <algorithm>
#include <thread>

#ifdef __linux__
#include <sched.h>
#include <sys/resource.h>
#endif

namespace irscope::platform {

size_t core_count() {
#ifdef __linux__
  if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return kHasThreads ? std::max(1U, std::thread::hardware_concurrency()) : 1;
}

void run_in_background() {
#ifdef __linux__
  ::setpriority(PRIO_PROCESS, 0, 10);  // Elsewhere this would affect the whole process.
#endif
}

}  // namespace irscope::platform
