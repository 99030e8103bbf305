#pragma once

// Pairs of runs, tied to the stages of a workspace.

#include "measure/comparison.h"
#include "workspace/workspace.h"

namespace irscope::workspace {

/// The comparison of two runs. It must not be moved or copied, since `comparison` points into `dumps`.
struct ComparedRuns {
  std::array<ir::TensorDump, 2> dumps;
  measure::Comparison comparison;

  /// The runs differ if a tensor fails the test, is on one side only, or is a root. Otherwise they are the
  /// same only if everything could be read, since an unread tensor may differ.
  diff::Verdict verdict() const;
  bool is_partial() const { return dumps[0].is_partial || dumps[1].is_partial; }
};

/// Compares the expected and the actual dump in `paths`, or reads one saved report of MegEngine's tool.
/// Throws Error if there is nothing to compare. If `stops` is set, it ends at the first tensor that fails.
std::unique_ptr<ComparedRuns> compare_runs(const std::vector<std::string>& paths,
                                           const measure::RunGraphs& graphs,
                                           const measure::Tolerance& tolerance, bool stops = false);

}  // namespace irscope::workspace
