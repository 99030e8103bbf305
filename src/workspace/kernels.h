#pragma once

// The kernels of a stage, with their ops, source lines, work and time.

#include "analysis/kernels.h"
#include "analysis/sources.h"
#include "measure/roofline.h"
#include "workspace/workspace.h"

namespace irscope::workspace {

/// One kernel with all its launches, or one launch.
struct Kernel {
  std::string name;
  bool is_library = false;
  std::string_view code;
  std::vector<ir::OpId> launchers;
  int64_t launches = 0;  ///< In one run of the graph. A launch in a loop counts once for each turn.
  std::vector<ir::OpId> ops;
  std::vector<ir::OpId> made_from;  ///< The ops of `Kernels::origin` that it came from.
  analysis::LineShares sources;
  /// These cover the launches of one run. They are absent unless all are known.
  std::optional<double> operations = 0;
  std::optional<double> bytes = 0;
  int64_t calls = 0;  ///< How often the profile saw it.
  std::optional<measure::TimedWork> timed;
};

struct Kernels {
  std::shared_ptr<const Inferred> costs;
  /// The first stage, if the kernels do not hold their own ops. Otherwise it is null.
  std::shared_ptr<const Inferred> origin;
  size_t origin_index = 0;
  std::optional<analysis::SourceLines> lines;  ///< Those of the stage that `Kernel::sources` come from.
  bool are_implied = true;                     ///< The dump calls none of its ops a kernel.
  std::vector<measure::TimedWork> timed_launches;
  std::vector<Kernel> all;  ///< In the order of their first launches.
};

/// With `by_launch`, a kernel that is launched in several places is listed for each. It has times if the
/// workspace has a profile of this stage.
Kernels kernels_of(Workspace& workspace, size_t stage, bool by_launch);

}  // namespace irscope::workspace
