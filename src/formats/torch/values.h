#pragma once

// The names of one graph, and how arguments that mention them become operands and attributes.

#include <deque>

#include "formats/torch/program.h"
#include "ir/builder.h"

namespace irscope::formats::torch {

/// What a node stands for. An op that works in place shares the binding of what it overwrites.
struct Binding {
  ir::ValueId value;
  ir::OpId tuple_op;                  ///< The op whose results are the elements, if it is a tuple.
  const FxNode* attribute = nullptr;  ///< A `get_attr`, which is a weight once it is used as a value.
  ir::OpId unread_write;              ///< The op that overwrote it, until something reads it.
};

/// An op that is being put together.
struct Draft {
  struct Body {
    std::string_view role;  ///< "true" for the parameter `true_fn`; empty if that is not known.
    const FxNode* attribute = nullptr;
  };
  std::vector<ir::Operand> operands;
  std::vector<ir::Attr> attrs;
  std::vector<Body> bodies;
};

class Values {
 public:
  Values(ir::Builder& builder, ir::BlockId block, const FxGraph& graph)
      : b_(builder), block_(block), graph_(graph) {}

  Binding& bind(std::string_view name, const Binding& binding);
  void bind_attribute(const FxNode& node);
  /// From here on `name` and `target` both stand for `value`, which is a result of the op that writes it.
  void overwrite(std::string_view name, Binding& target, ir::ValueId value);
  /// Null if the expression is not the name of a node.
  Binding* find(const Expr& expr);

  /// A sequence becomes a `$tuple`, and None no value.
  ir::ValueId value(const Expr& expr);
  /// Sorts the node's arguments by the parameters of an op of that type.
  Draft draft(const FxNode& node, std::string_view type);
  ir::OpId add_op(std::string_view type, size_t offset, const Draft& draft);

  /// Marks as effects the writes that nothing in the graph reads, since the caller or a view may see them.
  void finish();

 private:
  /// What an op's type says of its arguments.
  struct Signature {
    std::vector<std::string_view> names;
    bool takes_numbers = false;
  };

  size_t offset_of(const Expr& expr) const { return expr.text.data() - graph_.text.data(); }
  ir::ValueId read(Binding& binding, size_t offset);
  ir::ValueId tuple(std::span<const ir::ValueId> elements, size_t offset);
  void take(std::span<const Expr> exprs, std::string_view name, bool is_known, bool takes_numbers,
            Draft& draft);
  void take_operands(const Expr& expr, Str port, Draft& draft);
  ir::Attr attr(const Expr& expr, Str port, Draft& draft);
  ir::Attr name_attr(const Expr& expr, Str port, Draft& draft);
  ir::Attr slice_attr(std::span<const ir::Attr> bounds);

  ir::Builder& b_;
  ir::BlockId block_;
  FlatMap<uint64_t, Signature> signatures_;  // Keyed by the hash of the op's type.
  const FxGraph& graph_;
  std::deque<Binding> bindings_;
  TextMap<Binding*> by_name_;
  TextMap<Binding*> by_target_;
};

}  // namespace irscope::formats::torch
