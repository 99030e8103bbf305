#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ir/module.h"

namespace irscope::ir {

/// The headline counts of a graph. Each op written in the file counts once, at any depth; syntax does not
/// count.
struct Summary {
  size_t ops = 0;
  size_t operands = 0;  ///< Connected data slots.
  size_t control_edges = 0;
  size_t weights = 0;
  std::vector<std::pair<Str, size_t>> op_counts;  ///< By type, the commonest first.
  std::vector<ValueId> inputs;
  /// Each with the name that the graph gives it.
  std::vector<std::pair<Str, ValueId>> outputs;
};

Summary summarize(const Module& module);

/// The op's name, or if it is a call without one, that of its function.
Str name_or_callee(const Module& module, OpId id);

/// Whether the op stands for a fusion or a call, whose work is done by the ops of a body.
inline bool is_wrapper(const Op& op) { return op.is_syntax && op.kind == OpKind::Call; }

/// Returns the op, and all ops in its regions and in the bodies that it calls or launches, each once.
std::vector<OpId> ops_within(const Module& module, OpId op);

/// Returns the op's lines of the model's source, the innermost call first. An op that has none, such as a
/// kernel, gets the innermost line of each op within it.
std::vector<std::string> source_lines(const Module& module, OpId op);

}  // namespace irscope::ir
