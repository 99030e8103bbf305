#pragma once

#include "cli/common.h"
#include "workspace/measures.h"

namespace irscope::cli {

/// In the request's style. `module` is the expected run's graph, or null.
void report_comparison(const workspace::ComparedRuns& runs, const ir::Module* module, const Request& request,
                       Console& console);

}  // namespace irscope::cli
