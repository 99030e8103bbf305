#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "series/history.h"

namespace irscope::workspace {

/// Compares every stage with the one before it, in the background and at a low priority.
class Tracer {
 public:
  /// The series must outlive the tracer.
  Tracer(const series::Series& series, diff::Options options);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  /// Copies the results that `earlier` has for its first `count` stages, which must be unchanged. Call this
  /// before `start`.
  void inherit(const Tracer& earlier, size_t count);
  /// Starts the background thread. Later calls do nothing.
  void start();
  /// Stands in for that thread on a platform without threads. Once `start` has been called, it compares
  /// stages for about that long, and at least one. Returns whether more are left.
  bool work_for(std::chrono::milliseconds duration);

  /// Returns a row for each position in the main line, or nothing for a stage that is not yet compared.
  std::vector<std::optional<series::PassRow>> rows() const;

  /// These return nothing until all stages are compared, or for a stage outside the main line.
  std::optional<std::vector<series::Event>> history(size_t stage, uint32_t op) const;
  std::optional<std::vector<uint32_t>> follow(size_t from, uint32_t op, size_t to) const;

 private:
  /// Goes on from the first stage that is not compared, until `should_pause` says so. Returns whether it did.
  bool run(const std::function<bool()>& should_pause);
  std::optional<size_t> snapshot_index(size_t stage, uint32_t op = kNone) const;

  const series::Series& series_;
  diff::Options options_;
  mutable std::mutex mutex_;
  std::vector<std::optional<series::PassRow>> rows_;
  // Indexed by position in the main line until `is_done_`, when the unreadable stages are removed.
  std::vector<series::Snapshot> snapshots_;
  bool is_done_ = false;
  bool is_started_ = false;
  bool has_ended_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace irscope::workspace
