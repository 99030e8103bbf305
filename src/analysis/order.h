#pragma once

// What must run before what.

#include <vector>

#include "ir/module.h"

namespace irscope::analysis {

/// By op: the ops whose results it uses or that it must follow, and those outside it that its regions need.
Buckets<> needs_by_op(const ir::Module& module);

/// The sets of ops that all need each other, each in the file's order.
std::vector<std::vector<ir::OpId>> cycles_of(const Buckets<>& needs);

struct Step {
  ir::OpId op;
  size_t depth = 0;  ///< How many regions are around it.
  bool runs = true;  ///< False if the compiler has ordered its block and left it out.
};

/// Every op that is not syntax, with a region's after their owner, and shared functions last. A block goes in
/// the order that the compiler fixed, or else in the file's, as far as the needs allow.
std::vector<Step> execution_order(const ir::Module& module);

}  // namespace irscope::analysis
