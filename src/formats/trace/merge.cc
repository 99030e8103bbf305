#include "formats/trace/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/json_writer.h"
#include "formats/trace/events.h"
#include "formats/trace/items.h"

namespace irscope::formats::trace {
namespace {

/// A later time than this, in microseconds, counts from 1970 and not from the start of a run or a machine.
constexpr double kTimeOfDay = 5e14;

std::string json_string(std::string_view text) {
  Output out;
  JsonWriter(out).value(text);
  return out.text();
}

/// What a first pass over an input has found.
struct Survey {
  PreciseTime base_us = 0;  ///< What its times count from.
  PreciseTime first_us = INFINITY;
  std::vector<Execution> executions;  ///< This and `timings` are only for a profile that is not a trace.
  std::vector<ir::Timing> timings;
  std::vector<std::string> warnings;

  bool has_time_of_day() const { return std::isfinite(first_us.value()) && base_us + first_us > kTimeOfDay; }
};

Survey survey_trace(const Source& source) {
  Survey survey;
  ProfileBuilder builder(source);
  const auto visit = [&](const Event& event) {
    const PreciseTime ts = precise_number(event.ts).value_or(NAN);
    if (event.phase != 'M' && std::isfinite(ts.value())) survey.first_us = std::min(survey.first_us, ts);
  };
  each_event(builder, visit, [&](std::string_view key, std::string_view value) {
    if (key == "metadata") value = member(value, "localTime");
    if (key != "metadata" && key != "baseTimeNanoseconds") return;
    if (const auto ns = precise_number(value); ns && std::isfinite(ns->value())) survey.base_us = *ns / 1000;
  });
  return survey;
}

Survey survey_table(const MergeInput& input) {
  Survey survey;
  ProfileBuilder builder(*input.source, &survey.executions);
  input.format->read(builder);
  survey.timings = builder.profile().timings;
  if (survey.executions.empty()) {
    PreciseTime start = 0;
    for (uint32_t row = 0; row < survey.timings.size(); ++row) {
      if (!survey.timings[row].device) continue;
      survey.executions.push_back({row, "end to end", start, survey.timings[row].device->us});
      start = start + survey.executions.back().us;
    }
  }
  for (const Execution& execution : survey.executions)
    survey.first_us = std::min(survey.first_us, execution.start_us);
  survey.warnings = builder.finish().warnings;
  return survey;
}

/// Writes the events of one input after another.
class MergeWriter {
 public:
  explicit MergeWriter(Output& out) : out_(out) {}

  /// Returns the warnings.
  std::vector<std::string> copy_trace(const Source& source, PreciseTime shift) {
    ProfileBuilder builder(source);
    each_event(builder, [&](const Event& event) {
      if (event.phase == 'M' && take_name(event)) return;
      if (has_finite_times(event)) {
        copy(event, shift);
        return;
      }
      builder.add_error(event.offset, "this event has a time that cannot be read, so it is left out");
    });
    return builder.finish().warnings;
  }

  void write_executions(const Survey& survey, PreciseTime shift) {
    for (const Execution& execution : survey.executions) {
      const ir::Timing& timing = survey.timings[execution.row];
      const size_t pid = process("").number;
      // Both ends are rounded, or spans that touch could overlap, and Perfetto would drop one.
      const auto rounded = [](PreciseTime us) { return std::round(us.value() * 1000) / 1000; };
      const double start = rounded(execution.start_us + shift);
      const double end = rounded(execution.start_us + shift + execution.us);
      begin_event() << fmt::format(
          R"("ph":"X","name":{},"cat":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
          json_string(timing.name), json_string(timing.type), pid, thread("", execution.lane).number, start,
          end - start);
    }
  }

  /// Names the input's processes and threads, and forgets its numbers.
  void end_input(const std::string& path) {
    for (const auto& [pid, track] : processes_) {
      const std::string name = track.name.empty() ? path : fmt::format("{}: {}", path, track.name);
      write_name("process_name", track.number, track.number, name);
    }
    for (const auto& [key, track] : threads_)
      write_name("thread_name", process(key.first).number, track.number, track.name);
    processes_.clear();
    threads_.clear();
    ids_.clear();
  }

 private:
  struct Track {
    size_t number = 0;
    std::string name;
  };

  static bool has_finite_times(const Event& event) {
    return std::ranges::all_of(std::array{event.ts, event.dur}, [](std::string_view time) {
      return time.empty() || std::abs(precise_number(time).value_or(NAN).value()) < 1e19;
    });
  }

  Track& process(std::string_view pid) {
    Track& track = processes_[pid];
    if (track.number == 0) track = {++last_track_, unescaped(pid)};
    return track;
  }

  // Perfetto takes a thread's number to be unique on the machine, and 0 to be the idle thread.
  Track& thread(std::string_view pid, std::string_view tid) {
    Track& track = threads_[{pid, tid}];
    if (track.number == 0) track = {++last_track_, unescaped(tid)};
    return track;
  }

  bool take_name(const Event& event) {
    if (event.name != "process_name" && event.name != "thread_name") return false;
    Track& owner = process(event.pid);
    (event.name == "process_name" ? owner : thread(event.pid, event.tid)).name =
        unescaped(bare(member(event.args, "name")));
    return true;
  }

  size_t id(std::string_view old) {
    size_t& number = ids_[bare(old)];
    if (number == 0) number = ++last_id_;
    return number;
  }

  Output& begin_event() { return out_ << (std::exchange(is_first_, false) ? "\n{" : ",\n{"); }

  void copy(const Event& event, PreciseTime shift) {
    const size_t pid = process(event.pid).number;
    const bool is_of_process = event.phase == 'M' && event.name.starts_with("process_");
    begin_event() << "\"pid\":" << pid
                  << ",\"tid\":" << (is_of_process ? pid : thread(event.pid, event.tid).number);
    for (Items fields(event.text); fields.next();) {
      const std::string_view key = fields.key();
      if (key == "pid" || key == "tid") continue;
      out_ << ",\"" << key << "\":";
      if (key == "ts") {
        const PreciseTime ts = event.phase == 'M' ? 0 : precise_number(event.ts).value_or(0) + shift;
        out_ << fmt::format("{:.3f}", ts.value());
      } else if (key == "id" || key == "bind_id") {
        out_ << id(fields.value());
      } else {
        out_ << fields.value();
      }
    }
    out_ << "}";
  }

  void write_name(std::string_view kind, size_t pid, size_t tid, std::string_view name) {
    begin_event() << fmt::format(R"("ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", kind,
                                 pid, tid, json_string(name));
  }

  Output& out_;
  bool is_first_ = true;
  size_t last_track_ = 0;
  size_t last_id_ = 0;
  std::map<std::string_view, Track> processes_;
  std::map<std::pair<std::string_view, std::string_view>, Track> threads_;
  std::unordered_map<std::string_view, size_t> ids_;
};

}  // namespace

std::vector<std::string> merge(std::span<const MergeInput> inputs, Output& out) {
  std::vector<Survey> surveys;
  PreciseTime origin = INFINITY;
  for (const MergeInput& input : inputs) {
    surveys.push_back(input.format->is_trace ? survey_trace(*input.source) : survey_table(input));
    const Survey& survey = surveys.back();
    if (survey.has_time_of_day()) origin = std::min(origin, survey.base_us + survey.first_us);
  }
  std::vector<std::string> warnings;
  out << R"({"mergedBy":"irscope","traceEvents":[)";
  MergeWriter writer(out);
  for (size_t i = 0; i < inputs.size(); ++i) {
    Survey& survey = surveys[i];
    const PreciseTime shift =
        survey.has_time_of_day() ? std::max(survey.base_us - origin, -survey.first_us) : 0;
    if (inputs[i].format->is_trace) {
      survey.warnings = writer.copy_trace(*inputs[i].source, shift);
    } else {
      writer.write_executions(survey, shift);
    }
    writer.end_input(inputs[i].source->path());
    warnings.insert(warnings.end(), survey.warnings.begin(), survey.warnings.end());
  }
  out << "\n]}\n";
  return warnings;
}

}  // namespace irscope::formats::trace
