#pragma once

// A rough account of what some ops do, which the two sides of a rewrite should share.

#include "diff/graph.h"

namespace irscope::diff {

struct Work {
  bool has_product = false;     ///< A matmul or a convolution.
  bool has_arithmetic = false;  ///< Sums and scaling.
  bool has_function = false;    ///< Any other computation, such as an activation or a reduction.

  bool is_none() const { return !has_product && !has_arithmetic && !has_function; }
  Work& operator+=(const Work& other);
  /// Counts the ways in which the two differ.
  int distance(const Work& other) const;
};

/// Returns whether the node does arithmetic on the model's data.
bool computes(const Node& node);

/// Returns whether two nodes may be one op. Another dialect's op of the same name must take as many operands.
bool is_same_op_type(const Node& a, const Node& b);

/// A call does what its callee's ops do.
Work work_of(const Graph& graph, uint32_t node);

/// A sorted list of op types, with repeats.
using Bag = std::vector<uint64_t>;

/// Lists the ops in an op's body of scalars or in its callee, apart from constants and terminators.
Bag inner_ops(const Graph& graph, uint32_t node);

/// Counts the ops that only one of the bags has.
int distance_of(const Bag& a, const Bag& b);

}  // namespace irscope::diff
