#pragma once

// Finds the fusions that one graph has and a later one lacks.

#include "analysis/kernels.h"
#include "diff/diff.h"

namespace irscope::gate {

/// Names a kernel by what it does, so that like kernels have one title: "Gemm", or "add + dot + tanh".
std::string kernel_title(const ir::Module& module, const analysis::KernelLaunch& launch);

/// Whether the kernel holds several ops that compute, or is an op whose type stands for several.
bool is_fusion(const ir::Module& module, const analysis::KernelLaunch& launch);

/// Kernels whose ops now take more kernels, all in the same way.
struct LostFusions {
  std::string before;  ///< The titles of one instance's kernels, on each side.
  std::string after;
  size_t count = 0;
  std::vector<ir::OpId> old_ops;
  std::vector<ir::OpId> new_ops;
};

std::vector<LostFusions> lost_fusions(const ir::Module& before, const ir::Module& after,
                                      const diff::Diff& diff);

}  // namespace irscope::gate
