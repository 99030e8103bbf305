#pragma once

// Measures the totals of a compilation that a gate can hold to a baseline or to a limit.

#include <array>
#include <map>

#include "ir/profile.h"
#include "table/figure.h"
#include "workspace/workspace.h"

namespace irscope::gate {

enum Total : uint8_t {
  Ops,
  Kernels,
  Fusions,
  Casts,
  Copies,
  CollectiveBytes,
  GraphBreaks,
  Macs,
  Work,
  PeakBytes,
  Parameters,
  ParameterBytes,
  Time,
};

struct TotalKind {
  std::string_view name;
  table::Unit unit = table::Unit::Count;
  bool depends_on_shapes = false;
  /// The share by which it may exceed a baseline. A total without one is not held to a baseline by default.
  std::optional<double> tolerance;
};

/// A count is exact, so any rise is a real one. An estimate of memory moves by a few percent with the order
/// of the ops, and a time by more than that from one process to the next.
inline constexpr auto kTotals = std::to_array<TotalKind>({
    {"ops"},
    {"kernels", table::Unit::Count, false, 0},
    {"fusions", table::Unit::Count, false, 0},
    {"casts", table::Unit::Count, false, 0},
    {"copies", table::Unit::Count, false, 0},
    {"collective_bytes", table::Unit::Bytes, true, 0.01},
    {"graph_breaks", table::Unit::Count, false, 0},
    {"macs", table::Unit::Count, true},
    {"work", table::Unit::Operations, true, 0.02},
    {"peak_bytes", table::Unit::Bytes, true, 0.05},
    {"parameters"},
    {"parameter_bytes", table::Unit::Bytes},
    {"time_us", table::Unit::Microseconds, false, 0.1},
});

std::optional<Total> total_named(std::string_view name);

/// What the ops of one type add to a total.
struct Part {
  double amount = 0;
  std::vector<ir::OpId> ops;  ///< They are those of the main graph. A saved baseline has none.
};

struct Sum {
  bool is_measured = false;  ///< A dump has no time without a profile, and most have no graph breaks.
  double value = 0;
  /// Says what the value leaves out, and what to give. It is empty if the value is whole.
  std::string lack;
  double noise = 0;  ///< The standard error of a time.
  std::map<std::string, Part> parts;

  void add(const std::string& part, double amount, ir::OpId op = {});
};

using Changes = std::array<double, kTotals.size()>;

struct Figures {
  std::array<Sum, kTotals.size()> totals;
  std::vector<ops::Binding> shapes;  ///< The shapes at which the sizes were worked out.
  bool has_trial_shapes = false;     ///< Some of those are irscope's own choice, for inputs with open dims.
  size_t graphs = 1;
  /// By the name of a pass, what it added to each total. The first stage has the empty name.
  std::map<std::string, Changes> passes;
};

/// Measures one graph. An input with open dims that is not among `shapes` gets a trial shape.
Figures measure_graph(const std::shared_ptr<const workspace::OpenStage>& stage,
                      const std::vector<ops::Binding>& shapes);

/// Adds the last stages of the path's other graphs, such as the backward one.
void add_other_graphs(Figures& figures, const series::Series& series);

/// Fills in `passes` from the stages of the main line, up to `last`.
void add_passes(Figures& figures, const series::Series& series, size_t last);

/// Returns the time of one run, with its noise.
Sum measure_time(const ir::Profile& profile);

/// Returns a sum that is not measured, unless the path has a log of a compiler that has graph breaks.
Sum measure_graph_breaks(const std::string& path, const ir::Module& module);

}  // namespace irscope::gate
