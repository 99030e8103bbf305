#pragma once

#include "workspace/workspace.h"

namespace irscope::workspace {

/// Compares two scopes of one stage, each as a graph by itself. Weights are compared by their types alone.
/// Throws Error unless each name fits exactly one scope.
std::shared_ptr<const Comparison> compare_scopes(Workspace& workspace, size_t stage,
                                                 std::span<const std::string> names);

}  // namespace irscope::workspace
