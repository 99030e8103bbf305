#pragma once

// A module as the matchers see it: flat, with region borders, calls and tuples taken off.

#include <mutex>
#include <optional>

#include "diff/features.h"
#include "ir/module.h"

namespace irscope::diff {

struct Node {
  enum class Kind : uint8_t {
    Op,
    Packaging,  ///< An op that data flows straight through. It has no edges, and is never matched.
    Leaf,       ///< A value that no op makes: an input, a weight, a literal.
    Output,     ///< A value that the main graph yields.
  };

  Kind kind = Kind::Op;
  const ir::Op* op = nullptr;
  const ir::Value* value = nullptr;  ///< A leaf's, an output's, or an op's first result.
  Str name;                          ///< Empty unless it could name the same thing in another stage.
  uint64_t type = 0;                 ///< Nodes of one type can be paired.
  bool is_stored = false;            ///< A weight or a constant, whether an op or a leaf.
  bool is_literal = false;           ///< Stored, and so plain that compilers copy and merge it freely.
  bool is_thin = false;              ///< An identity or a conversion, which passes add and remove freely.
  bool is_commutative = false;
  uint32_t rank = 0;  ///< Among the graph's inputs, or its outputs.

  bool is_product() const {
    return op != nullptr && (op->kind == ir::OpKind::MatMul || op->kind == ir::OpKind::Convolution);
  }
};

struct Edge {
  static constexpr uint32_t kControl = kNone;

  uint32_t node = 0;      ///< The other end.
  uint32_t position = 0;  ///< Among the user's operands, with tuples spread out; or kControl.
  uint32_t port = 0;      ///< Among the producer's results.
  uint32_t slot = 0;      ///< The user's operand that holds it.
  bool is_back = false;

  bool is_control() const { return position == kControl; }
};

/// Node i is op i; leaves and outputs follow. The module must outlive it.
class Graph {
 public:
  explicit Graph(const ir::Module& module);

  const ir::Module& module() const { return module_; }
  uint32_t size() const { return nodes_.size(); }
  uint32_t input_count() const { return input_count_; }
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  /// By position, control edges last.
  std::span<const Edge> inputs(uint32_t node) const { return inputs_[node]; }
  std::span<const Edge> users(uint32_t node) const { return users_[node]; }

  /// All nodes but packaging, producers first. Those on or after a cycle come last, in no order.
  const std::vector<uint32_t>& order() const { return order_; }
  /// Whether `order` has the node after all its producers.
  bool is_ordered(uint32_t node) const { return place_[node] < ordered_; }
  uint32_t place(uint32_t node) const { return place_[node]; }

  /// Whether the node is an op at the top of a function that is stored once for all of its calls.
  bool is_in_function(uint32_t node) const {
    return nodes_[node].op != nullptr && module_[module_[nodes_[node].op->block].region].function;
  }

  /// Worked out on first use, since stages that match by name need none.
  const Features& features() const;

  /// For messages: "conv1 (Conv)", "weight w", "constant [1, 2]".
  std::string describe(uint32_t node) const;

 private:
  void add_edges();
  void sort();

  const ir::Module& module_;
  std::vector<Node> nodes_;
  Buckets<Edge> inputs_;
  Buckets<Edge> users_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> place_;
  size_t ordered_ = 0;
  uint32_t input_count_ = 0;
  mutable std::once_flag has_features_;
  mutable Features features_;
};

}  // namespace irscope::diff
