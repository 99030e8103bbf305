#pragma once

// Grouping by name scope.

#include "ir/module.h"

namespace irscope::analysis {

/// The op's scope, or that of the nearest op around it that has one.
std::string scope_of(const ir::Module& module, ir::OpId op);

/// The first `depth` steps of each scope. A depth of 0 is the least that tells a few of them apart.
std::vector<std::string> cut_scopes(const std::vector<std::string>& scopes, size_t depth);

}  // namespace irscope::analysis
