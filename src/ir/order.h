#pragma once

// What must run before what.

#include <vector>

#include "ir/module.h"

namespace irscope::ir {

/// By op: the ops whose results it uses or that it must follow, and those outside it that its regions need.
Buckets<> needs_by_op(const Module& module);

/// The sets of ops that all need each other, each in the file's order.
std::vector<std::vector<OpId>> cycles_of(const Buckets<>& needs);

/// By block: its ops in the order that the compiler fixed, or else in the file's, as far as the needs allow.
Buckets<OpId> ops_in_order(const Module& module);

struct Step {
  OpId op;
  size_t depth = 0;  ///< How many regions are around it.
  bool runs = true;  ///< False if the compiler has ordered its block and left it out.
};

/// Every op that is not syntax, with a region's after their owner, and shared functions last.
std::vector<Step> execution_order(const Module& module);

}  // namespace irscope::ir
