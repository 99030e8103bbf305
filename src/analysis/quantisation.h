#pragma once

// Finds quantisation and narrow floats that cannot be right, from the graph alone.

#include "analysis/check.h"
#include "ops/inference.h"

namespace irscope::analysis {

/// Returns findings of the rules "scale", "pair" and "overflow", without their locations. A tensor of more
/// than `most_bytes` is not read.
std::vector<Finding> check_quantisation(const ir::Module& module, const ops::Inference& inference,
                                        size_t most_bytes);

}  // namespace irscope::analysis
