#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "platform/threads.h"

namespace irscope {

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto run_worker = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  const size_t thread_count = std::min(count, platform::core_count());
  std::vector<std::thread> helpers;
  helpers.reserve(thread_count);
  try {
    while (helpers.size() + 1 < thread_count) helpers.emplace_back(run_worker);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads that started do it all.
  }
  run_worker();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace irscope
