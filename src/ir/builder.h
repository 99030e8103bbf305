#pragma once

#include <unordered_map>

#include "ir/module.h"

namespace irscope::ir {

/// Makes a Module. A reader adds ops in the file's order, and fills in their fields at any time before
/// `finish`, so forward references need no second copy of the graph:
///
///     const ValueId x = b.add_argument(b.main_block());
///     b[x].role = ValueRole::Input;
///     b[x].type = b.tensor_type("float32", dims);
///     const OpId op = b.add_op(b.main_block(), "Relu", offset);
///     b.add_operands(op, 1)[0].value = x;
///     b[b.main_block()].yields = {b.add_results(op, 1)[0]};
///     return std::move(b).finish();
///
/// A reference from `operator[]` lasts until the next `add_` call. Stored spans, strings and types last as
/// long as the module.
class Builder {
 public:
  Builder(std::string format, const Dialect& dialect, std::shared_ptr<const Source> source);

  Op& operator[](OpId id) { return module_.ops_[id.index]; }
  Value& operator[](ValueId id) { return module_.values_[id.index]; }
  Block& operator[](BlockId id) { return module_.blocks_[id.index]; }
  Region& operator[](RegionId id) { return module_.regions_[id.index]; }
  Function& operator[](FunctionId id) { return module_.functions_[id.index]; }
  size_t op_count() const { return module_.ops_.size(); }
  size_t value_count() const { return module_.values_.size(); }
  size_t function_count() const { return module_.functions_.size(); }
  Facts& facts() { return module_.facts_; }
  /// The module so far. Its uses and flows are indexed only by `finish`.
  const Module& module() const { return module_; }
  const Source& source() const { return module_.source(); }

  static RegionId main_region() { return RegionId(0); }
  static BlockId main_block() { return BlockId(0); }

  /// Appends an op, with the kind that the dialect gives its type. A type that starts with '$' is syntax.
  /// Throws Error past kMaxOps.
  OpId add_op(BlockId block, std::string_view type, size_t offset);
  /// Appends `count` results, and returns all that the op now has.
  std::span<const ValueId> add_results(OpId op, size_t count);
  ValueId add_argument(BlockId block);
  ValueId add_free_value(ValueRole role, std::string_view name = {});
  /// Appends a region without blocks.
  RegionId add_region(OpId owner, std::string_view name);
  BlockId add_block(RegionId region);
  /// Adds a function whose body has no blocks yet.
  FunctionId add_function(std::string_view name);
  /// Does nothing if either end of the flow is none.
  void add_flow(const Flow& flow);

  void add_missing_control(OpId op, Str name) { module_.missing_controls_.emplace_back(op, name); }

  Str str(std::string_view text) { return module_.strings_.intern(text); }
  template <class T>
  std::span<T> store(std::span<const T> items) {
    return module_.arena_.copy(items);
  }

  /// Gives the op `count` empty operand slots, for the reader to fill in.
  std::span<Operand> add_operands(OpId op, size_t count);
  /// Reserves capacity for about that many ops with one result each. It only saves time.
  void reserve(size_t ops);

  /// Interns `type`, copying its spans. Throws Error past kMaxRank.
  const Type* type(Type type);
  const Type* tensor_type(std::string_view dtype, std::span<const Dim> dims, std::string_view layout = {});
  const Type* tuple_type(std::span<const Type* const> elements);
  const Type* opaque_type(std::string_view text);

  /// Returns the type that `remember_spelling` recorded for that text, or null. Most types are written many
  /// times in a graph, so this spares parsing them again.
  const Type* type_spelled(std::string_view text) const {
    const auto found = spelled_types_.find(hash_bytes(text));
    return found != spelled_types_.end() ? found->second : nullptr;
  }
  void remember_spelling(std::string_view text, const Type* type) {
    spelled_types_.emplace(hash_bytes(text), type);
  }

  Attr list(Attrs items) { return Attr::group(Attr::Kind::List, store(items)); }
  Attr dict(Attrs items) { return Attr::group(Attr::Kind::Dict, store(items)); }
  /// Copies `tensor` and its elements.
  const Tensor* tensor(Tensor tensor);

  /// Keeps more bytes alive as long as the module, so that tensors and attributes can point into them.
  /// Examples are a file of weights beside the model, and something unpacked. Returns its `lazy_bytes`.
  std::string_view keep(std::shared_ptr<const Source> more) {
    return module_.kept_.emplace_back(std::move(more))->lazy_bytes();
  }

  /// Keeps another module for as long as this one, so that its strings, types and attributes can be used
  /// here. Its source must be this one's. This module takes over its warnings.
  void borrow_from(std::shared_ptr<const Module> other);

  /// Reports a problem in the file that leaves the graph complete.
  void warn(size_t offset, std::string_view message);
  /// Reports that some of the graph could not be read: adds a warning, and marks the module as partial.
  void add_error(size_t offset, std::string_view message);

  /// Builds the module. A function that only one op calls, and that is not recursive, is inlined as that op's
  /// region: the op gains its attributes and flows, and loses its `callee`.
  Module finish() &&;

 private:
  void inline_single_calls();
  void make_region_of(OpId call);
  template <class T>
  std::span<const T> appended(std::span<const T> items, std::span<const T> more);

  Module module_;
  FlatMap<Str, OpKind> kinds_;
  TypePool types_;
  FlatMap<uint64_t, const Type*> spelled_types_;
  size_t dropped_warnings_ = 0;
  uint64_t max_ops_;
};

}  // namespace irscope::ir
