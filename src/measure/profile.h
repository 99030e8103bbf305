#pragma once

// Turns a profile's timings into the rows that answer "which op is slow?".

#include <cmath>

#include "analysis/sources.h"
#include "ir/module.h"
#include "ir/profile.h"
#include "table/table.h"

namespace irscope::measure {

/// One operator, or a group of them. The figures cover all its calls together.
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
  std::vector<uint32_t> ops;  ///< The graph's ops, if the row was joined to a graph.
  analysis::LineShares sources;
  /// The ops that it has in the compilation's other graphs, such as the backward one, with each graph's
  /// index.
  std::vector<std::pair<uint32_t, uint32_t>> other_ops;
  std::string graph;  ///< The id of that graph.
  /// Whether it holds time that no op of the graph took. Its name then says why, in any grouping.
  bool is_remainder = false;
};

/// The flags of MegEngine's profile_analyze, which mean the same here.
struct ProfileQuery {
  std::vector<std::string> types;
  std::string name;  ///< A regular expression that must match at the start.
  std::string input_dtype;
  double least_seconds = -INFINITY;
  double most_seconds = INFINITY;
  bool until_kernel = false;  ///< Use the wait before the kernel as the time.
  std::string aggregate;      ///< "max", "min", "sum" or "mean".
  std::string aggregate_by;   ///< "type", "scope" or "source".
  size_t depth = 0;           ///< The depth of scopes; 0 picks the least that tells the rows apart.
  /// "time", "computation", "memory", "flops", "bandwidth" or "opr_id". A leading "+" makes the order ascend.
  std::string order_by = "time";
  size_t top = 0;
};

/// What a graph adds to one timing.
struct JoinedTiming {
  std::vector<uint32_t> ops;
  std::optional<double> computation;  ///< For one call.
  std::optional<double> bytes;
  std::string scope;
  /// The graph's result has another shape than the one that was timed, so the graph's figures are left out.
  bool has_other_shape = false;
  analysis::LineShares sources;
  /// The index of the graph that has the ops, which is 0 for the one that is open, and the id of any other.
  uint32_t graph = 0;
  std::string graph_id;
};

enum class Clock : uint8_t { Device, Host };

/// Returns the total time of every execution on that clock, before any filter.
double total_us(const ir::Profile& profile, Clock clock);

/// Returns the rows that pass the filters, in the file's order. `joined` is indexed by timing, and is empty
/// without a graph. Throws Error on a bad expression, or if the file lacks what the query needs.
std::vector<ProfileRow> filtered_rows(const ir::Profile& profile, std::span<const JoinedTiming> joined,
                                      Clock clock, const ProfileQuery& query);

/// Aggregates, sorts and truncates the rows.
std::vector<ProfileRow> arranged(std::vector<ProfileRow> rows, const ProfileQuery& query);

/// Returns the rows with their shares of `total`, and a plot.
table::Table profile_table(const std::vector<ProfileRow>& rows, double total);

/// Compares two profiles, with the largest slowdown first. Times are divided by the number of runs in each.
table::Table slowdown_table(const std::array<std::vector<ProfileRow>, 2>& sides, std::array<int64_t, 2> runs,
                            size_t top);

/// Returns how often the whole graph ran. Unless the profile says, that is the greatest common divisor of the
/// ops' calls.
int64_t runs_in(const ir::Profile& profile);

}  // namespace irscope::measure
