#pragma once

// A profile, tied to the stages of a workspace.

#include <set>

#include "measure/profile.h"
#include "workspace/workspace.h"

namespace irscope::workspace {

/// A profile with the stage that ran.
struct TimedStage {
  /// Its timings are split so that each op has its own, where the order of a trace allows.
  ir::Profile profile;
  size_t stage = 0;
  std::vector<measure::JoinedTiming> joined;  ///< One for each timing.
  std::shared_ptr<const Inferred> shapes;     ///< Inferred, with the profile's shapes filling the gaps.
  /// The last stages of the path's other graphs that ran, such as the backward one. `JoinedTiming::graph`
  /// counts these from 1.
  std::vector<std::shared_ptr<const OpenStage>> others;

  /// Returns a summary such as "joined 180 of 190 rows, with 97.2% of the time, to stage 2 (extended)".
  std::string describe(const series::Series& series) const;
};

/// Joins the profile to the stage that ran: the one, among the last few, with most of the profile's ops.
TimedStage join_profile(Workspace& workspace, ir::Profile profile);

/// Replaces each set of ops of a stage by the ops of an earlier one that they were made from.
void trace_back(Workspace& workspace, std::vector<std::set<ir::OpId>>& sets, size_t stage, size_t earlier);

/// Turns rows that are joined to the stage that ran into rows about the ops of an earlier one. A kernel's
/// time is shared among the ops that it was made from, in proportion to their arithmetic.
std::vector<measure::ProfileRow> charged_to(Workspace& workspace,
                                            const std::vector<measure::ProfileRow>& rows, size_t ran,
                                            size_t earlier);

}  // namespace irscope::workspace
