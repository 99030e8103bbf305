#pragma once

// Every reader of profiles fills a ProfileBuilder, and is described by a ProfileFormat.

#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>

#include "codec/csv.h"
#include "codec/source.h"
#include "formats/precise_time.h"
#include "ir/profile.h"

namespace irscope::formats {

/// An input or an output of a timed op.
struct TimedTensor {
  std::string dtype;
  std::optional<std::vector<int64_t>> dims;
};

/// Parses "4,8", "[4, 8]" or "{4,8}". A dim that is not a number becomes -1.
std::vector<int64_t> dims_in(std::string_view text);

/// Sets the shapes and dtypes, and the bytes if there are outputs and every size is known.
void set_tensors(ir::Timing& timing, std::span<const TimedTensor> inputs,
                 std::span<const TimedTensor> outputs);

/// One execution with a known start time, in a profile that is not a trace.
struct Execution {
  uint32_t row = 0;
  std::string lane;  ///< The device, stream or thread.
  PreciseTime start_us;
  double us = 0;
};

class ProfileBuilder {
 public:
  /// If `executions` is given, it receives every execution whose start time the reader knows.
  explicit ProfileBuilder(const Source& source, std::vector<Execution>* executions = nullptr)
      : source_(source), executions_(executions) {}

  const Source& source() const { return source_; }
  ir::Profile& profile() { return profile_; }
  ir::Timing& operator[](uint32_t row) { return profile_.timings[row]; }

  /// Finds or adds the row for `key`. The flag is true for a new row, which the caller has to describe.
  std::pair<uint32_t, bool> row(std::initializer_list<std::string_view> key);
  /// Adds to the row's time on the device.
  void add_time(uint32_t row, double us, int64_t calls = 1);
  void add_execution(Execution execution);

  /// Whether `us` can be summed. If not, warns that the time of `name` is left out.
  bool accepts(std::optional<double> us, size_t offset, std::string_view name);
  void warn(size_t offset, std::string_view cause);
  /// Warns, and marks the profile as partial.
  void add_error(size_t offset, std::string_view cause);
  /// Like `add_error`, but for the error that ends the reading. It is exempt from the limit on warnings.
  void stop(size_t offset, std::string_view cause);
  void set_runs(int64_t runs) { profile_.runs = runs; }
  void note(std::string text) { profile_.notes.push_back(std::move(text)); }

  /// Calls `visit` with each whole row of a table, its time in `column`, and the table's decimal mark.
  void each_timed_row(csv::Reader reader, size_t column,
                      const std::function<void(const csv::Row&, double us, char mark)>& visit);

  /// Returns the profile, without the rows that have no time.
  ir::Profile finish();

  bool wants_calls = false;  ///< Whether a trace that names only types should fill in `Profile::calls`.

 private:
  const Source& source_;
  std::vector<Execution>* executions_;
  ir::Profile profile_;
  std::unordered_map<std::string, uint32_t> rows_;
  std::string key_;
  size_t suppressed_warnings_ = 0;
  size_t first_suppressed_offset_ = 0;
};

struct ProfileFormat {
  std::string_view name;
  bool is_trace;  ///< Whether it is Chrome's JSON; then `detect` is asked only about such files.
  bool (*detect)(const Source& source);
  void (*read)(ProfileBuilder& builder);
  /// Optional. When a folder holds several profiles, this is given those of this format, at least one. It
  /// returns the one profile that stands for the folder, or null if the user has to choose.
  std::shared_ptr<const Source> (*join_files)(std::span<const std::shared_ptr<const Source>> files) = nullptr;
};

}  // namespace irscope::formats
