#pragma once

// Computes the self time of a profile's rows from a trace's spans. Events come in any order, so 24 bytes are
// kept for each relevant span, and sorted at the end.

#include <deque>
#include <map>

#include "formats/trace/events.h"

namespace irscope::formats::trace {

/// A complete event, or a pair of begin and end events. For a pair, `args` are those of the end if it has
/// any.
struct Span : Event {
  double start = 0;  ///< Relative to the file's first span.
  double us = 0;
  uint32_t thread = 0;
};

/// A framework's reader says what each span is, and `finish` sums them.
class Timeline {
 public:
  /// Spans that overlap by less than `tick` microseconds are taken to follow each other.
  explicit Timeline(ProfileBuilder& builder, double tick = 1e-6) : builder_(builder), tick_(tick) {}

  /// Visits each span when it ends. Those for which `visit` adds nothing are counted in a note.
  void read(const std::function<void(const Span&)>& visit);

  /// Says that the trace names only the types of ops, so that their order is needed to tell them apart.
  void keep_calls() { keeps_calls_ = builder_.wants_calls; }
  /// Returns a new thread, for a reader that does not use `read`.
  uint32_t add_thread() {
    threads_.emplace_back();
    return threads_.size() - 1;
  }

  /// Adds an op that ran on the CPU. It counts as host time if the trace has any kernel, and else as device
  /// time.
  void add_op(const Span& span, uint32_t row);
  /// Adds a launch call. Kernels with the same correlation id are charged to the innermost op around it.
  void add_launch(const Span& span, std::string_view correlation);
  /// Adds work on a device. It is charged to the op that launched it, or else to `row`.
  void add_kernel(const Span& span, uint32_t row, std::string_view correlation = {});
  /// Like `add_kernel`, but falls back on a row named after the kernel. Such kernels may overlap, and are
  /// never treated as nested.
  void add_named_kernel(const Span& span, std::string_view correlation, bool is_copy);

  /// These names are empty until the metadata event that sets them has been read.
  std::string_view process_name(const Span& span) const;
  std::string_view thread_name(const Span& span) const { return threads_[span.thread].name; }

  /// Sums the times, and puts the rows in the order in which they first ran. For a reader that learns an op's
  /// row only later, what it passed as rows are indexes into `rows`.
  void finish(std::span<const uint32_t> rows = {});

 private:
  struct Interval {
    double start;
    double us;
    uint32_t tag;  // An op's row, a launch's correlation id, or an index into `kernels_`.
    uint32_t order : 31;
    bool is_launch : 1;

    /// An outer span comes before those inside it.
    bool operator<(const Interval& other) const {
      if (start != other.start) return start < other.start;
      return us != other.us ? us > other.us : order < other.order;
    }
  };
  struct Thread {
    std::vector<Span> open;
    std::deque<Interval> ops;
    std::deque<Interval> kernels;
    std::string_view name;
  };
  struct Correlation {
    uint32_t correlation;
    uint32_t row;
  };
  /// An op's span with its own times, before the calls are put in order.
  struct KeptCall {
    Interval interval;
    ir::TimedCall call;
  };
  using Charge = std::function<void(const Interval&, double self_us)>;

  uint32_t thread_of(const Event& event);
  std::optional<Span> span_ended_by(const Event& event);
  void push(std::deque<Interval>& lane, double start, double us, uint32_t tag, bool is_launch = false);
  void sweep(std::deque<Interval>& lane, const Charge& charge);
  uint32_t row_of_kernel(const Correlation& kernel) const;
  void charge_call(const Correlation& kernel, double us);
  void link_calls();
  void count_kernel_calls();
  void sort_rows(const std::vector<double>& first_starts);

  ProfileBuilder& builder_;
  double tick_;
  std::optional<PreciseTime> origin_;
  std::map<std::pair<std::string_view, std::string_view>, uint32_t> thread_ids_;
  decltype(thread_ids_)::iterator last_thread_ = thread_ids_.end();
  std::deque<Thread> threads_;
  std::map<std::string_view, std::string_view> process_names_;
  std::deque<Correlation> kernels_;
  std::deque<Interval> named_kernels_;
  std::vector<Correlation> launchers_;
  bool keeps_calls_ = false;
  std::vector<KeptCall> calls_;
  std::unordered_map<uint32_t, uint32_t> launching_spans_;  // From a correlation id to its op's `order`.
  std::unordered_map<uint32_t, uint32_t> call_of_span_;     // From an op's `order` to its index in `calls_`.
  std::unordered_map<uint32_t, uint32_t> call_of_tag_;      // Filled only if each execution has its own tag.
  size_t added_ = 0;
  size_t ignored_ = 0;
  size_t repeats_ = 0;
  size_t asynchronous_ = 0;
};

}  // namespace irscope::formats::trace
