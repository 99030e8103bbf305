#pragma once

// A module as the matchers see it: one flat graph, whose edges pass through region borders, calls and tuples.

#include <mutex>
#include <optional>

#include "diff/features.h"
#include "ir/hazards.h"
#include "ops/inference.h"

namespace irscope::diff {

struct Node {
  enum class Kind : uint8_t {
    Op,
    Packaging,  ///< An op that data flows straight through. It has no edges, and is never matched.
    Leaf,       ///< A value that no op produces: an input, a weight or a literal.
    Output,     ///< A value that the main graph yields.
  };

  Kind kind = Kind::Op;
  const ir::Op* op = nullptr;
  const ir::Value* value = nullptr;  ///< The value of a leaf or an output, or an op's first result.
  Str name;                          ///< Empty unless the name is stable between stages.
  uint64_t type = 0;                 ///< A hash of the op type, without its dialect or its in-place mark.
  bool is_stored = false;            ///< A weight or a constant, whether an op or a leaf.
  bool is_literal = false;           ///< A stored splat or integers, which compilers copy and merge freely.
  bool is_cast_or_identity = false;  ///< Passes add and remove these freely.
  bool is_commutative = false;
  // The matchers ask these of every node, and a copy here spares them a visit to the op.
  ir::OpKind op_kind = ir::OpKind::Unknown;
  bool has_body = false;
  bool is_detached = false;
  bool is_static = false;  ///< It depends only on shapes and stored values, so a pass may fold it away.

  /// Returns whether the node is a weight whose contents the file lacks.
  bool is_unseen() const {
    const ir::Tensor* data = is_stored ? value->data : nullptr;
    return is_stored && value->role == ir::ValueRole::Weight &&
           (data == nullptr || (data->elements.empty() && data->bytes.empty() && data->digest.empty()));
  }
  bool is(ir::OpKind wanted) const { return op != nullptr && op_kind == wanted; }
  bool is_matmul_or_conv() const { return is(ir::OpKind::MatMul) || is(ir::OpKind::Convolution); }
};

struct Edge {
  static constexpr uint32_t kControl = kNone;

  uint32_t node = 0;      ///< The other end.
  uint32_t position = 0;  ///< The index among the user's operands, with tuples flattened; or kControl.
  uint32_t port = 0;      ///< The index among the producer's results.
  uint32_t slot = 0;      ///< The user's operand that holds it.
  bool is_back = false;

  bool is_control() const { return position == kControl; }
};

/// Node i is op i, and leaves and outputs follow the ops. The module must outlive the graph.
class Graph {
 public:
  explicit Graph(const ir::Module& module);

  const ir::Module& module() const { return module_; }
  uint32_t size() const { return nodes_.size(); }
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  /// The edges are sorted by position, with control edges last.
  std::span<const Edge> inputs(uint32_t node) const { return inputs_[node]; }
  std::span<const Edge> users(uint32_t node) const { return users_[node]; }

  /// Lists all nodes but packaging in topological order. Those on or after a cycle come last, unsorted.
  const std::vector<uint32_t>& order() const { return order_; }
  /// Returns whether `order()` has the node after all its producers.
  bool is_ordered(uint32_t node) const { return order_of_[node] < ordered_; }
  uint32_t order(uint32_t node) const { return order_of_[node]; }

  /// Returns whether the node is an op at the top level of a function that is stored once for all its calls.
  bool is_in_function(uint32_t node) const {
    return nodes_[node].op != nullptr && module_[module_[nodes_[node].op->block].region].function;
  }

  /// Returns the innermost region around an op that does not belong to packaging.
  ir::RegionId body_of(uint32_t node) const { return bodies_[module_[nodes_[node].op->block].region.index]; }
  /// Returns whether the node is an op in a body that no edge leads into: a shared function, or a body of
  /// scalars.
  bool is_detached(uint32_t node) const { return nodes_[node].is_detached; }
  /// Returns the op whose body of scalars holds the node, or kNone.
  uint32_t scalar_owner(uint32_t node) const {
    const ir::OpId owner = is_detached(node) ? module_[body_of(node)].owner : ir::OpId();
    return owner && !module_[owner].operands.empty() ? owner.index : kNone;
  }
  /// Returns an op's regions, or its callee's body.
  std::span<const ir::RegionId> bodies_run_by(uint32_t node) const;

  const std::vector<ir::Hazard>& hazards() const { return hazards_; }

  /// The features are computed on first use, since stages that match by name need none.
  const Features& features() const;
  /// Shapes and constants are inferred on first use too.
  const ops::Inference& inference() const;
  /// Returns the declared or the inferred type of one of the node's results, or null.
  const ir::Type* type_of(uint32_t node, uint32_t port) const;

 private:
  void find_bodies();
  void add_edges();
  void sort();
  void mark_static();

  const ir::Module& module_;
  std::vector<ir::Hazard> hazards_;
  std::vector<Node> nodes_;
  std::vector<ir::RegionId> bodies_;  // By region.
  Buckets<Edge> inputs_;
  Buckets<Edge> users_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> order_of_;
  size_t ordered_ = 0;
  mutable std::once_flag has_features_;
  mutable Features features_;
  mutable std::once_flag has_inference_;
  mutable std::optional<ops::Inference> inference_;
};

}  // namespace irscope::diff
