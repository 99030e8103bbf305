#pragma once

#include <algorithm>
#include <future>
#include <list>
#include <memory>
#include <mutex>

namespace irscope::workspace {

/// The answers to the last few questions. Threads that ask the same one wait for a single answer, or a single
/// exception; no thread waits for the answer to another.
template <class Key, class Answer>
class Memo {
 public:
  explicit Memo(size_t capacity) : capacity_(capacity) {}

  /// `work` returns a shared pointer to the answer.
  template <class Work>
  std::shared_ptr<const Answer> get(const Key& key, Work work) {
    std::packaged_task<std::shared_ptr<const Answer>()> task(work);
    std::list<Entry> forgotten;  // Freed after the lock is.
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    const bool is_new = found == entries_.end();
    is_new ? void(entries_.emplace_front(key, task.get_future().share()))
           : entries_.splice(entries_.begin(), entries_, found);
    const auto answer = entries_.front().second;
    if (entries_.size() > capacity_) forgotten.splice(forgotten.begin(), entries_, std::prev(entries_.end()));
    lock.unlock();
    if (is_new) task();
    return answer.get();
  }

 private:
  using Entry = std::pair<Key, std::shared_future<std::shared_ptr<const Answer>>>;

  size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // The latest first.
};

}  // namespace irscope::workspace
