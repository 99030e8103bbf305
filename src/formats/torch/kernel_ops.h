#pragma once

// Finds which nodes of the graph that Inductor lowered each launch carries out.

#include "codec/json.h"
#include "formats/torch/wrapper.h"
#include "ir/module.h"

namespace irscope::formats::torch {

struct LaunchOps {
  /// In the graph's order. A library call has one op, or none if it was not found.
  std::vector<ir::OpId> ops;
  /// What PyTorch's mapping lists for it. That may also name ops that feed it, or that a library carries out.
  std::vector<std::string_view> named;
};

struct KernelOps {
  std::vector<LaunchOps> launches;
  bool is_inferred = false;  ///< PyTorch's mapping is missing, so the ops follow from the buffers.
};

/// `graph` is not finished yet. `mapping` has a list of node names for each launch's handle, and may be
/// absent.
KernelOps ops_of_launches(const ir::Module& graph, const Wrapper& wrapper, const json::Value& mapping);

/// Whether the op only looks at its operand in another way, which the wrapper does without a kernel.
bool is_free_view(const ir::Op& op);

}  // namespace irscope::formats::torch
