// An XSpace has a plane for the host and for each device. A plane has a line of events for each thread or
// stream, and two tables that name the events and their statistics.

#include "formats/xla/xplane.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "codec/proto_wire.h"
#include "formats/trace/timeline.h"
#include "formats/xla/profile.h"

namespace irscope::formats::xla {
namespace {

using proto::WireReader;

/// Calls `visit` with the number of each field of the current message. It need not take the field.
template <class Visit>
void each_field(WireReader& in, Visit visit) {
  static constexpr auto kFields =
      std::to_array<proto::Name>({{1, ""}, {2, ""}, {3, ""}, {4, ""}, {5, ""}, {7, ""}});
  while (const int field = in.next(kFields)) visit(field);
}

/// A statistic whose value is text. That is either given, or is the name of another statistic.
struct Statistic {
  int64_t kind = 0;
  std::string_view text;
  std::optional<int64_t> reference;
};

Statistic read_statistic(WireReader& in) {
  Statistic statistic;
  in.enter();
  each_field(in, [&](int field) {
    if (field == 1) statistic.kind = in.integer();
    if (field == 5) statistic.text = in.string();
    if (field == 7) statistic.reference = in.integer();
  });
  return statistic;
}

struct EventKind {
  std::string_view name;
  std::string_view display_name;
  std::vector<Statistic> statistics;
};

struct PlaneEvent {
  int64_t kind = 0;
  int64_t offset_ps = 0;
  int64_t duration_ps = 0;
  std::vector<Statistic> statistics;
};

class PlaneReader {
 public:
  PlaneReader(ProfileBuilder& builder, trace::Timeline& timeline) : b_(builder), timeline_(timeline) {}

  /// The tables come after the lines, so the plane is read twice.
  void read(WireReader& in) {
    WireReader again = in;
    in.enter();
    each_field(in, [&](int field) {
      if (field == 2) name_ = in.string();
      if (field == 4 || field == 5) read_table_entry(in, field == 4);
    });
    again.enter();
    each_field(again, [&](int field) {
      if (field == 3) read_line(again);
    });
  }

 private:
  void read_table_entry(WireReader& in, bool is_event) {
    int64_t key = 0;
    EventKind kind;
    in.enter();
    each_field(in, [&](int field) {
      if (field == 1) key = in.integer();
      if (field != 2) return;
      in.enter();
      each_field(in, [&](int inner) {
        if (inner == 2) kind.name = in.string();
        if (is_event && inner == 4) kind.display_name = in.string();
        if (is_event && inner == 5) kind.statistics.push_back(read_statistic(in));
      });
    });
    (is_event ? events_ : statistics_)[key] = std::move(kind);
  }

  void read_line(WireReader& in) {
    std::string_view thread;
    int64_t start_ns = 0;
    const uint32_t lane = timeline_.add_thread();
    WireReader again = in;
    in.enter();
    each_field(in, [&](int field) {
      if (field == 2) thread = in.string();
      if (field == 3) start_ns = in.integer();
    });
    if (!is_timed_track(name_, thread)) return;
    again.enter();
    each_field(again, [&](int field) {
      if (field != 4) return;
      const size_t offset = again.offset();
      PlaneEvent event;
      again.enter();
      each_field(again, [&](int inner) {
        if (inner == 1) event.kind = again.integer();
        if (inner == 2) event.offset_ps = again.integer();
        if (inner == 3) event.duration_ps = again.integer();
        if (inner == 4) event.statistics.push_back(read_statistic(again));
      });
      add_event(event, offset, lane, thread, start_ns);
    });
  }

  std::string_view statistic(const PlaneEvent& event, std::string_view name) {
    for (const std::vector<Statistic>* some :
         {&event.statistics, &std::as_const(events_[event.kind]).statistics}) {
      for (const Statistic& one : *some) {
        if (statistics_[one.kind].name == name)
          return one.reference ? statistics_[*one.reference].name : one.text;
      }
    }
    return "";
  }

  void add_event(const PlaneEvent& event, size_t offset, uint32_t lane, std::string_view thread,
                 int64_t start_ns) {
    const bool is_on_device = contains(name_, "/device:");
    const EventKind& kind = events_[event.kind];
    const std::string_view instruction = statistic(event, "hlo_op");
    if (instruction.empty() && !is_on_device) return;
    // A TPU's event is named by its whole instruction, and has the instruction's name for display.
    const std::string_view own_name =
        contains(kind.name, " = ") && !kind.display_name.empty() ? kind.display_name : kind.name;
    const std::string_view name = instruction.empty() ? own_name : instruction;
    trace::Span span;
    span.start = static_cast<double>(event.offset_ps) / 1e6;
    span.us = static_cast<double>(event.duration_ps) / 1e6;
    span.thread = lane;
    if (!b_.accepts(span.us, offset, name)) return;
    const std::string_view graph = statistic(event, "hlo_module");
    const auto [row, is_new] = b_.row({graph, name});
    if (is_new)
      b_[row] = {
          .name = std::string(name), .graph = std::string(graph), .is_copy = kind.name.starts_with("Memcpy")};
    b_.add_execution({row, fmt::format("{} {}", name_, thread),
                      PreciseTime(static_cast<double>(start_ns) / 1e3) + span.start, span.us});
    if (is_on_device) {
      timeline_.add_kernel(span, row);
    } else {
      timeline_.add_op(span, row);
    }
  }

  ProfileBuilder& b_;
  trace::Timeline& timeline_;
  std::string_view name_;
  std::map<int64_t, EventKind> events_;
  std::map<int64_t, EventKind> statistics_;
};

void read_space(ProfileBuilder& builder) {
  trace::Timeline timeline(builder);
  WireReader in(builder.source().bytes());
  try {
    each_field(in, [&](int field) {
      if (field == 1) PlaneReader(builder, timeline).read(in);
    });
  } catch (const ParseError& error) {
    builder.stop(error.offset(), error.what());
  }
  timeline.finish();
}

/// The first plane's name comes within the first few bytes.
bool is_space(const Source& source) {
  const std::string_view start = source.head(48);
  return start.starts_with('\n') && !source.is_text() &&
         (contains(start, "/host:") || contains(start, "/device:") || contains(start, "Task Environment"));
}

/// The profiler writes a trace beside it, which has the same events but at most a million of them.
std::shared_ptr<const Source> choose_space(std::span<const std::shared_ptr<const Source>> files) {
  return files.size() == 1 ? files[0] : nullptr;
}

}  // namespace

const ProfileFormat kXPlane = {"xla-xplane", false, is_space, read_space, choose_space};

}  // namespace irscope::formats::xla
