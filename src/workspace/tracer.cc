#include "workspace/tracer.h"

#include <algorithm>

#include "base/error.h"
#include "platform/threads.h"

namespace irscope::workspace {

Tracer::Tracer(const series::Series& series, diff::Options options)
    : series_(series),
      options_(std::move(options)),
      rows_(series.main_line().size()),
      snapshots_(rows_.size()) {}

void Tracer::inherit(const Tracer& earlier, size_t count) {
  const std::lock_guard lock(earlier.mutex_);
  for (size_t position = 0; position < count && earlier.rows_[position]; ++position) {
    rows_[position] = earlier.rows_[position];
    const auto found =
        std::ranges::find(earlier.snapshots_, rows_[position]->stage, &series::Snapshot::stage);
    snapshots_[position] = rows_[position]->error.empty()
                               ? *found
                               : series::Snapshot{rows_[position]->stage, rows_[position]->error};
  }
}

Tracer::~Tracer() {
  is_stopping_ = true;
  if (thread_.joinable()) thread_.join();
}

void Tracer::start() {
  const std::lock_guard lock(mutex_);
  if (rows_.size() < 2 || std::exchange(is_started_, true) || !platform::kHasThreads) return;
  thread_ = std::thread([this] {
    platform::run_in_background();
    run([this] { return is_stopping_.load(); });
  });
}

bool Tracer::work_for(std::chrono::milliseconds duration) {
  if (!is_started_ || has_ended_) return false;
  const auto end = std::chrono::steady_clock::now() + duration;
  has_ended_ = !run([&] { return std::chrono::steady_clock::now() > end; });
  return !has_ended_;
}

bool Tracer::run(const std::function<bool()>& should_pause) {
  struct Pause : std::exception {};
  const size_t compared = std::ranges::count_if(rows(), [](const auto& row) { return row.has_value(); });
  std::string failure;
  try {
    series::walk_stages(series_, {.diff = options_, .skipped = compared}, [&](const series::Visit& visit) {
      series::Snapshot snapshot = series::snapshot_of(visit);
      const std::lock_guard lock(mutex_);
      snapshots_[visit.position] = std::move(snapshot);
      rows_[visit.position] = series::row_of(visit);
      if (visit.position + 1 < rows_.size() && should_pause()) throw Pause();
    });
  } catch (const Pause&) {
    return true;
  } catch (const std::exception& error) {
    failure = message_of(error);
  }
  const std::vector<size_t> line = series_.main_line();
  const std::lock_guard lock(mutex_);
  for (size_t position = 0; position < rows_.size(); ++position) {
    if (!rows_[position]) rows_[position] = series::PassRow{line[position], failure};
  }
  if (!failure.empty()) return false;
  std::erase_if(snapshots_, [](const series::Snapshot& snapshot) { return !snapshot.error.empty(); });
  is_done_ = true;
  return false;
}

std::vector<std::optional<series::PassRow>> Tracer::rows() const {
  const std::lock_guard lock(mutex_);
  return rows_;
}

std::optional<size_t> Tracer::snapshot_index(size_t stage, uint32_t op) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(snapshots_, stage, &series::Snapshot::stage);
  if (!is_done_ || found == snapshots_.end() || (op != kNone && op >= found->ops.size())) return std::nullopt;
  return found - snapshots_.begin();
}

std::optional<std::vector<series::Event>> Tracer::history(size_t stage, uint32_t op) const {
  const std::optional<size_t> start = snapshot_index(stage, op);
  return start ? std::optional(series::events_of(snapshots_, *start, op)) : std::nullopt;
}

std::optional<std::vector<uint32_t>> Tracer::follow(size_t from, uint32_t op, size_t to) const {
  const std::optional<size_t> start = snapshot_index(from, op);
  const std::optional<size_t> end = snapshot_index(to);
  return start && end ? std::optional(series::follow(snapshots_, *start, op, *end)) : std::nullopt;
}

}  // namespace irscope::workspace
