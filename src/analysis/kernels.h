#pragma once

// Finds the kernels that a graph launches, and what each launch costs.

#include "ops/inference.h"

namespace irscope::analysis {

struct KernelLaunch {
  ir::OpId op;
  std::string kernel;
  std::string_view code;
  bool is_library = false;
  /// The dump does not call it a kernel: it is an op that the framework carries out by itself.
  bool is_implied = false;
  /// The ops of its body and those that the compiler names, or else the op itself.
  std::vector<ir::OpId> ops;
};

/// Lists the launches in the order in which they run. Views move no data, and count only `with_views`.
std::vector<KernelLaunch> launches_of(const ir::Module& module, bool with_views = false);

/// Returns the number of operations in one run of the op alone. A multiply-add counts as two.
double operations_of(const ops::Cost& cost);

/// Returns the operations in one run of the op and its bodies, or nothing if they are not all known.
std::optional<double> work_of(const ir::Module& module, const ops::Inference& inference, ir::OpId op);

/// Returns the bytes that one run of the op reads and writes, if each is touched once. Of an operand that is
/// only indexed, as an embedding's table is, it counts the part that is taken.
std::optional<double> traffic_of(const ir::Module& module, const ops::Inference& inference, ir::OpId id);

}  // namespace irscope::analysis
