#include "formats/trace/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "formats/trace/items.h"

namespace irscope::formats::trace {
namespace {

constexpr uint32_t kNoCorrelation = UINT32_MAX;

uint32_t correlation_number(std::string_view text) {
  return static_cast<uint32_t>(parse_int(bare(text)).value_or(kNoCorrelation));
}

}  // namespace

uint32_t Timeline::thread_of(const Event& event) {
  const std::pair key(event.pid, event.tid);
  if (last_thread_ == thread_ids_.end() || last_thread_->first != key) {
    last_thread_ = thread_ids_.try_emplace(key, threads_.size()).first;
    threads_.resize(thread_ids_.size());
  }
  return last_thread_->second;
}

std::optional<Span> Timeline::span_ended_by(const Event& event) {
  const std::optional<PreciseTime> ts = precise_number(event.ts);
  const bool has_time = ts && std::abs(ts->value()) < 1e19;
  if (has_time && !origin_) origin_ = std::floor(ts->value());
  Span span{event, has_time ? (*ts - *origin_).value() : NAN, 0, thread_of(event)};
  std::vector<Span>& open = threads_[span.thread].open;
  if (event.phase == 'B') {
    open.push_back(span);
    return std::nullopt;
  }
  std::optional<double> us;
  if (event.phase == 'X') {
    if (const std::optional<PreciseTime> duration = precise_number(event.dur)) us = duration->value();
  } else if (open.empty()) {
    builder_.add_error(event.offset, "this event ends a span that never began, so it is left out");
    return std::nullopt;
  } else {
    us = span.start - open.back().start;
    span = open.back();
    open.pop_back();
    if (Items(event.args).enter()) span.args = event.args;
  }
  if (!has_time || std::isnan(span.start)) us.reset();
  if (!builder_.accepts(us, span.offset, span.name)) return std::nullopt;
  span.us = *us;
  return span;
}

void Timeline::read(const std::function<void(const Span&)>& visit) {
  each_event(builder_, [&](const Event& event) {
    if (event.phase == 'b' || event.phase == 'S') ++asynchronous_;
    if (event.phase == 'M' && event.name == "process_name")
      process_names_[event.pid] = bare(member(event.args, "name"));
    if (event.phase == 'M' && event.name == "thread_name") {
      const uint32_t thread = thread_of(event);
      threads_[thread].name = bare(member(event.args, "name"));
    }
    if (event.phase != 'X' && event.phase != 'B' && event.phase != 'E') return;
    const std::optional<Span> span = span_ended_by(event);
    if (!span) return;
    const size_t before = added_;
    visit(*span);
    if (added_ == before) ++ignored_;
  });
  for (const Thread& thread : threads_) {
    for (const Span& span : thread.open)
      builder_.add_error(
          span.offset, fmt::format("\"{}\" never ends, so it is left out", printable(elide(span.name, 60))));
  }
}

void Timeline::push(std::deque<Interval>& lane, double start, double us, uint32_t tag, bool is_launch) {
  lane.push_back({start, us, tag, static_cast<uint32_t>(added_++ & INT32_MAX), is_launch});
  // Most traces are out of order only among neighbours, so a bounded insertion sort here avoids a full sort.
  constexpr int kReach = 16;
  auto it = std::prev(lane.end());
  for (int step = 0; step < kReach && it != lane.begin() && *it < *std::prev(it); ++step, --it)
    std::iter_swap(it, std::prev(it));
}

void Timeline::add_op(const Span& span, uint32_t row) {
  push(threads_[span.thread].ops, span.start, span.us, row);
}

void Timeline::add_launch(const Span& span, std::string_view correlation) {
  // The midpoint of the call lies inside its op even if the clock is coarse.
  if (const uint32_t number = correlation_number(correlation); number != kNoCorrelation)
    push(threads_[span.thread].ops, span.start + span.us / 2, 0, number, true);
}

void Timeline::add_kernel(const Span& span, uint32_t row, std::string_view correlation) {
  push(threads_[span.thread].kernels, span.start, span.us, static_cast<uint32_t>(kernels_.size()));
  kernels_.push_back({correlation_number(correlation), row});
}

void Timeline::add_named_kernel(const Span& span, std::string_view correlation, bool is_copy) {
  const auto [row, is_new] = builder_.row({"", span.name});
  if (is_new) builder_[row] = {.name = unescaped(span.name), .is_copy = is_copy};
  push(named_kernels_, span.start, span.us, static_cast<uint32_t>(kernels_.size()));
  kernels_.push_back({correlation_number(correlation), row});
}

std::string_view Timeline::process_name(const Span& span) const {
  const auto found = process_names_.find(span.pid);
  return found != process_names_.end() ? found->second : "";
}

/// Computes self times with a sweep line and a stack of open spans. Each instant is charged to the
/// latest-starting span that covers it.
void Timeline::sweep(std::deque<Interval>& lane, const Charge& charge) {
  if (!std::ranges::is_sorted(lane, std::less())) std::ranges::sort(lane, std::less());
  struct Open {
    const Interval* interval;
    double end;
    double self_us;
  };
  std::vector<Open> open;
  const auto close = [&] {
    charge(*open.back().interval, std::max(open.back().self_us, 0.0));
    open.pop_back();
  };
  for (const Interval& interval : lane) {
    const double end = interval.start + interval.us;
    double from = interval.start;
    for (; !open.empty() && open.back().end < end; close()) {
      if (open.back().end - from < tick_) continue;
      open.back().self_us -= open.back().end - from;
      from = open.back().end;
    }
    if (interval.is_launch) {
      if (!open.empty()) launchers_.push_back({interval.tag, open.back().interval->tag});
      if (!open.empty() && keeps_calls_) launching_spans_[interval.tag] = open.back().interval->order;
      continue;
    }
    if (!open.empty()) {
      const Interval& outer = *open.back().interval;
      if (interval.us > 0 && outer.tag == interval.tag && outer.start == interval.start &&
          outer.us == interval.us) {
        ++repeats_;
        continue;
      }
      open.back().self_us -= interval.us - (from - interval.start);
    }
    open.push_back({&interval, end, interval.us});
  }
  while (!open.empty()) close();
}

uint32_t Timeline::row_of_kernel(const Correlation& kernel) const {
  const auto found = std::ranges::lower_bound(launchers_, kernel.correlation, {}, &Correlation::correlation);
  return found != launchers_.end() && found->correlation == kernel.correlation ? found->row : kernel.row;
}

void Timeline::charge_call(const Correlation& kernel, double us) {
  const auto span = launching_spans_.find(kernel.correlation);
  const auto& calls = span != launching_spans_.end() ? call_of_span_ : call_of_tag_;
  const auto found = calls.find(span != launching_spans_.end() ? span->second : kernel.row);
  if (found == calls.end()) return;
  std::optional<double>& time = calls_[found->second].call.device_us;
  time = time.value_or(0) + us;
}

/// Puts the calls in order, and finds which lie within which.
void Timeline::link_calls() {
  std::ranges::sort(calls_, [](const KeptCall& a, const KeptCall& b) {
    return a.call.thread != b.call.thread ? a.call.thread < b.call.thread : a.interval < b.interval;
  });
  std::vector<ir::TimedCall>& calls = builder_.profile().calls;
  std::vector<uint32_t> open;
  for (const auto& [interval, call] : calls_) {
    const auto has_ended = [&](const KeptCall& outer) {
      return outer.call.thread != call.thread ||
             outer.interval.start + outer.interval.us - interval.start < std::max(tick_, interval.us / 2);
    };
    for (; !open.empty() && has_ended(calls_[open.back()]); open.pop_back())
      calls[open.back()].end = calls.size();
    calls.push_back(call);
    if (!open.empty()) calls.back().parent = open.back();
    open.push_back(calls.size() - 1);
  }
  for (uint32_t call : open) calls[call].end = calls.size();
}

/// Gives an op's device time the op's own count of calls, however many kernels each call launched.
void Timeline::count_kernel_calls() {
  size_t unattributed = 0;
  for (ir::Timing& timing : builder_.profile().timings) {
    if (timing.device && timing.host) timing.device->calls = timing.host->calls;
    if (timing.device && !timing.host) ++unattributed;
  }
  if (unattributed > 0)
    builder_.note(fmt::format("Kernels that no operator is seen to launch are listed by their own names: {}.",
                              counted(unattributed, "row")));
}

void Timeline::sort_rows(const std::vector<double>& first_starts) {
  std::vector<ir::Timing>& timings = builder_.profile().timings;
  std::vector<uint32_t> order(timings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t row) { return first_starts[row]; });
  std::vector<ir::Timing> sorted;
  sorted.reserve(order.size());
  for (uint32_t row : order) sorted.push_back(std::move(timings[row]));
  timings = std::move(sorted);
  std::vector<uint32_t> new_rows(order.size());
  for (size_t i = 0; i < order.size(); ++i) new_rows[order[i]] = i;
  for (KeptCall& kept : calls_) kept.call.timing = new_rows[kept.call.timing];
}

void Timeline::finish(std::span<const uint32_t> rows) {
  std::vector<double> first_starts(builder_.profile().timings.size(), INFINITY);
  const auto charge = [&](uint32_t tag, bool is_host, double start, double us) {
    const uint32_t row = rows.empty() ? tag : rows[tag];
    std::optional<ir::Duration>& time = is_host ? builder_[row].host : builder_[row].device;
    if (!time) time.emplace();
    time->us += us;
    time->squares += us * us;
    ++time->calls;
    first_starts[row] = std::min(first_starts[row], start);
  };
  for (uint32_t thread = 0; thread < threads_.size(); ++thread) {
    sweep(threads_[thread].ops, [&](const Interval& op, double us) {
      charge(op.tag, !kernels_.empty(), op.start, us);
      if (!keeps_calls_) return;
      call_of_span_[op.order] = calls_.size();
      if (!rows.empty()) call_of_tag_[op.tag] = calls_.size();
      calls_.push_back({op, {rows.empty() ? op.tag : rows[op.tag], thread}});
      (kernels_.empty() ? calls_.back().call.device_us : calls_.back().call.host_us) = us;
    });
  }
  std::ranges::sort(launchers_, {}, &Correlation::correlation);
  const auto charge_kernel = [&](const Interval& kernel, double us) {
    charge(row_of_kernel(kernels_[kernel.tag]), false, kernel.start, us);
    if (keeps_calls_) charge_call(kernels_[kernel.tag], us);
  };
  for (Thread& thread : threads_) sweep(thread.kernels, charge_kernel);
  for (const Interval& kernel : named_kernels_) charge_kernel(kernel, kernel.us);
  if (!kernels_.empty()) count_kernel_calls();
  sort_rows(first_starts);
  link_calls();
  if (ignored_ > 0)
    builder_.note(fmt::format("Spans that are not operators have no row: {}.", counted(ignored_, "span")));
  if (repeats_ > 0)
    builder_.note(fmt::format("Exact repeats of a span are not counted: {}.", counted(repeats_, "span")));
  if (asynchronous_ > 0)
    builder_.note(fmt::format("Asynchronous spans are not counted: {}.", counted(asynchronous_, "span")));
}

}  // namespace irscope::formats::trace
