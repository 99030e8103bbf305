#pragma once

// From a profile's timings to the rows that answer "which op is slow?".

#include <cmath>

#include "ir/module.h"
#include "ir/profile.h"
#include "table/table.h"

namespace irscope::measure {

/// One operator, or a group of them. The figures are of all its calls together.
struct ProfileRow {
  std::string name;
  std::string type;
  std::string scope;
  std::optional<int64_t> id;
  double us = 0;
  int64_t calls = 0;
  std::optional<double> computation;
  std::optional<double> bytes;
  std::string inputs;
  std::string outputs;
  std::vector<uint32_t> ops;  ///< Of the graph, if there is one and the row was joined to it.
};

/// The flags of MegEngine's profile_analyze, which mean the same here.
struct ProfileQuery {
  std::vector<std::string> types;
  std::string name;  ///< A regular expression that must match at the start.
  std::string input_dtype;
  double least_seconds = -INFINITY;
  double most_seconds = INFINITY;
  bool until_kernel = false;  ///< Take the wait before the kernel for the time.
  std::string aggregate;      ///< "max", "min", "sum" or "mean".
  std::string aggregate_by;   ///< "type" or "scope".
  size_t depth = 0;           ///< Of scopes; 0 is the least that tells the rows apart.
  std::string order_by =
      "time";  ///< Or computation, memory, flops, bandwidth or opr_id; with "+" before it, rising.
  size_t top = 0;
};

/// What a graph adds to one timing.
struct JoinedTiming {
  std::vector<uint32_t> ops;
  std::optional<double> computation;  ///< Of one call.
  std::optional<double> bytes;
  std::string scope;
  bool has_other_shape =
      false;  ///< The graph's result is not the one that was timed, so its figures are left out.
};

enum class Clock : uint8_t { Device, Host };

/// Of every execution on that clock, before any filter.
double total_us(const ir::Profile& profile, Clock clock);

/// The rows that pass the filters, in the file's order. `joined` goes by timing, and is empty without a
/// graph. Throws Error on a bad expression, or if the file lacks what the query needs.
std::vector<ProfileRow> filtered_rows(const ir::Profile& profile, std::span<const JoinedTiming> joined,
                                      Clock clock, const ProfileQuery& query);

/// Aggregates, sorts and cuts them.
std::vector<ProfileRow> arranged(std::vector<ProfileRow> rows, const ProfileQuery& query);

/// With shares of `total`, and a plot.
table::Table profile_table(const std::vector<ProfileRow>& rows, double total);

/// What got slower comes first. Times are divided by the count of runs in each profile.
table::Table slowdown_table(const std::array<std::vector<ProfileRow>, 2>& sides, std::array<int64_t, 2> runs,
                            size_t top);

/// How often the whole graph ran: the greatest number that divides every op's calls.
int64_t runs_in(const ir::Profile& profile);

}  // namespace irscope::measure
