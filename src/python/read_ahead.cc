#include "read_ahead.h"

#include "codec/truncation.h"

namespace irscope::python {
namespace {

constexpr size_t kStagesAhead = 2;

std::mutex tasks_mutex;
std::list<std::future<void>> tasks;

}  // namespace

void ReadAhead::note_use(size_t stage) {
  const std::lock_guard lock(tasks_mutex);
  const size_t position = std::ranges::find(line_, stage) - line_.begin();
  const size_t previous = std::exchange(last_, position);
  if (position != previous && position != previous + 1) started_ = 0;
  if (position == 0 || position != previous + 1) return;
  tasks.remove_if([](const std::future<void>& task) {
    return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  for (size_t next = std::max(position, started_) + 1;
       next < std::min(line_.size(), position + 1 + kStagesAhead); ++next) {
    // A loop that is faster than the reading must not pile up threads.
    if (tasks.size() > kStagesAhead) return;
    started_ = next;
    // The workspace keeps an error, and throws it again when the stage is asked for.
    tasks.push_back(std::async(std::launch::async, [workspace = workspace_, index = line_[next]]() mutable {
      const platform::TruncationGuard guard;
      std::exchange(workspace, nullptr)->costs(index);
    }));
  }
}

void ReadAhead::wait_for_all() {
  const std::lock_guard lock(tasks_mutex);
  tasks.clear();
}

}  // namespace irscope::python
