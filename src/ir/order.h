#pragma once

// Dependencies between ops, and the execution order that follows from them.

#include <vector>

#include "ir/module.h"

namespace irscope::ir {

/// Returns each op's dependencies: the producers of its operands, its control inputs, and the ops outside it
/// on which its regions depend.
Buckets<> needs_by_op(const Module& module);

/// Returns the strongly connected components that contain a cycle, each in the file's order.
std::vector<std::vector<OpId>> cycles_of(const Buckets<>& needs);

/// Returns each block's ops in the order that the compiler fixed, or else in a topological order that stays
/// close to the file's.
Buckets<OpId> ops_in_order(const Module& module);

struct Step {
  OpId op;
  size_t depth = 0;  ///< How many regions are around it.
  bool runs = true;  ///< False if the compiler has ordered its block and left it out.
};

/// Lists every op that is not syntax, and `with_wrappers` the fusions and calls too. A region's ops follow
/// their owner, and shared functions come last.
std::vector<Step> execution_order(const Module& module, bool with_wrappers = false);

}  // namespace irscope::ir
