#pragma once

#include "ir/memory_plan.h"
#include "ops/inference.h"

namespace irscope::analysis {

/// When each tensor of the main graph is alive: from the step that makes it to the last that uses it. The
/// places are the compiler's if the graph has them. Otherwise this is an estimate, in which every result that
/// is no view or update in place has a buffer of its own, put into the smallest gap that holds it.
ir::MemoryPlan plan_by_liveness(const ir::Module& module, const ops::Inference& inference);

}  // namespace irscope::analysis
