#pragma once

// The one IR that every format is read into. It follows MLIR: an op has operand slots, typed results,
// attributes and regions; a region has blocks; a block has arguments, ops and yielded values.
//
// Everything is named by an id into the module's flat arrays, never by its name: names repeat, go
// missing and hold any bytes. A block may use any value of an enclosing block (a capture). The graph may
// be broken, with cycles or values that nothing defines, since people open dumps when things went wrong.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buckets.h"
#include "base/id.h"
#include "codec/source.h"
#include "ir/attr.h"
#include "ir/dialect.h"
#include "ir/facts.h"

namespace irscope::ir {

using OpId = Id<struct OpTag>;
using ValueId = Id<struct ValueTag>;
using BlockId = Id<struct BlockTag>;
using RegionId = Id<struct RegionTag>;
using FunctionId = Id<struct FunctionTag>;

enum class ValueRole : uint8_t {
  Plain,
  Input,     ///< The caller of the graph supplies it.
  Weight,    ///< Stored with the model under a name, whether or not the file has its contents.
  Constant,  ///< Spelled out in the graph: a literal, or the result of a constant op.
  Missing,   ///< Used, but defined nowhere in what was read.
};

/// An op's result, a block's argument, or free (neither): an initializer, a literal, a missing value.
struct Value {
  Str name;  ///< A name that a person would know. Serial numbers such as `%12` are not names.
  const Type* type = nullptr;
  const Tensor* data = nullptr;  ///< The contents of a weight or a constant, where the file has them.
  Str device;                    ///< Such as "cpu", "gpu:0", "undefined".
  Str port;                      ///< What the op's schema calls this result.
  Attrs attrs;
  OpId op;             ///< The op it is a result of.
  BlockId block;       ///< The block it is an argument of.
  uint32_t index = 0;  ///< Its position among those results or arguments.
  ValueRole role = ValueRole::Plain;
};

struct Operand {
  ValueId value;                   ///< None for an empty slot.
  Str port;                        ///< What the op's schema calls this slot.
  const Type* expected = nullptr;  ///< The type the op wants here, where the file keeps one per slot.
  Attrs attrs;
};

struct Op {
  Str type;   ///< The framework's own: "Conv", "nn.conv2d", "pd_op.conv2d".
  Str name;   ///< May be empty.
  Str scope;  ///< The layers around it, outermost first, joined by '/', without the op's own name.
  std::span<const Operand> operands;
  std::span<const ValueId> results;
  std::span<const OpId> control_inputs;  ///< Ops that must run first, though no value says so.
  Attrs attrs;
  std::span<const RegionId> regions;
  std::span<const Str> origins;   ///< Names of the ops the compiler says this one was made from.
  size_t offset = 0;              ///< Where it is written in the source.
  std::optional<int32_t> stream;  ///< -1 is a stream that the compiler has not assigned.
  std::optional<uint32_t> order;  ///< Its position in the execution order, where the compiler has fixed one.
  BlockId block;
  /// The function it calls: operand k is argument k, and yield k is result k. See Builder::finish.
  FunctionId callee;
  /// The body of the kernel that it launches, where that is a region of another op, or a function.
  RegionId launched;
  OpKind kind = OpKind::Unknown;
  /// Added by the reader for structure or syntax, and left out of every count. Its type starts with '$'.
  bool is_syntax = false;
  bool is_asynchronous = false;  ///< It only starts its work, and needs its operands until that is done.
  bool hides_attrs = false;      ///< The file has only a reference in place of its attributes.
};

struct Block {
  std::vector<ValueId> arguments;
  std::vector<OpId> ops;        ///< In the file's order, which need not be topological.
  std::vector<ValueId> yields;  ///< What it hands out, by a Yield op or not. Some may be none.
  std::span<const OpId> jumps;  ///< The ops that may branch to this block and pass it its arguments.
  RegionId region;
};

struct Region {
  Str name;  ///< Its role in the owner: "then", "else", "body", a pattern, a function's name.
  std::vector<BlockId> blocks;
  Attrs attrs;
  OpId owner;           ///< The op that holds it, if any.
  FunctionId function;  ///< The function whose body it is, if any. The main graph has neither.
};

/// A body that is stored once because it has several callers, is recursive, or has no caller.
struct Function {
  Str name;
  RegionId body;
  Attrs attrs;
  bool is_kernel = false;  ///< It runs as one kernel, so the values in it take no memory.
};

/// A value crossing the border of a region: whoever uses `to` may be given `from`.
struct Flow {
  enum class Kind : uint8_t {
    Enter,  ///< From the owner's operand `slot` to a block argument, or to an Argument op's result.
    Exit,   ///< From a yielded value to a result of the owner.
    Back,   ///< From a yielded value to the argument that holds it in the loop's next iteration.
  };
  Kind kind = Kind::Enter;
  ValueId from;
  ValueId to;
  /// Enter: the owner. Otherwise: the Yield op that takes `from`, or none if the format has no such op.
  OpId op;
  uint32_t slot = 0;  ///< The operand of `op`; without an op, the index in the block's yields.
  BlockId block;      ///< The block that is entered or left.
};

struct Use {
  OpId op;
  uint32_t slot = 0;
};

/// One graph at one stage of a compilation. Made by Builder, and read-only from then on.
class Module {
 public:
  const Op& operator[](OpId id) const { return ops_[id.index]; }
  const Value& operator[](ValueId id) const { return values_[id.index]; }
  const Block& operator[](BlockId id) const { return blocks_[id.index]; }
  const Region& operator[](RegionId id) const { return regions_[id.index]; }
  const Function& operator[](FunctionId id) const { return functions_[id.index]; }

  std::span<const Op> ops() const { return ops_; }
  std::span<const Value> values() const { return values_; }
  std::span<const Block> blocks() const { return blocks_; }
  std::span<const Region> regions() const { return regions_; }
  std::span<const Function> functions() const { return functions_; }
  std::span<const Flow> flows() const { return flows_; }
  OpId id(const Op& op) const { return OpId(&op - ops_.data()); }

  /// The main graph. Its first block's arguments and yields are the inputs and outputs that are not ops.
  const Region& main() const { return regions_[0]; }

  /// The direct uses, which stop at a tuple or at the border of a region. `users_by_value` looks past those.
  std::span<const Use> uses(ValueId id) const { return uses_[id.index]; }
  /// The ways a value gets into `id` across a region's border.
  std::span<const Flow> flows_into(ValueId id) const { return flows_into_[id.index]; }
  /// The op whose region holds this one directly; none at the top of the main graph or of a function.
  OpId owner(OpId id) const { return (*this)[(*this)[(*this)[id].block].region].owner; }
  /// The block that defines a value; none for a free one.
  BlockId home(ValueId id) const {
    return (*this)[id].op ? (*this)[(*this)[id].op].block : (*this)[id].block;
  }

  const Facts& facts() const { return facts_; }
  const StreamRole& stream_role(OpId id) const {
    static const StreamRole kNoRole;
    return facts_.stream_roles.empty() ? kNoRole : facts_.stream_roles[id.index];
  }
  /// The op's entry in `Facts::kernels`, or else empty.
  Str kernel_of(OpId id) const {
    const auto found = facts_.kernels.find(id.index);
    return found != facts_.kernels.end() ? found->second : Str();
  }

  const std::string& format() const { return format_; }
  const Dialect& dialect() const { return *dialect_; }
  const Source& source() const { return *source_; }
  const std::shared_ptr<const Source>& shared_source() const { return source_; }
  Str name() const { return main().name; }
  /// The attributes of the model as a whole: producer, version, opsets. Where the main graph is one of the
  /// file's functions and has the module's name, "main_function" has the function's name.
  Attrs attrs() const { return main().attrs; }
  /// Each warning starts with its location in the source.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Each op that has a control edge from an op that is not in the graph, with the missing op's name.
  const std::vector<std::pair<OpId, Str>>& missing_controls() const { return missing_controls_; }
  /// Whether some of the graph could not be read.
  bool is_partial() const { return partial_; }

 private:
  friend class Builder;
  friend struct SavedFields;
  Module() = default;
  /// Builds what `uses` and `flows_into` look up.
  void index();

  std::string format_;
  const Dialect* dialect_ = nullptr;
  std::shared_ptr<const Source> source_;
  std::vector<std::shared_ptr<const Source>> kept_;
  std::shared_ptr<const Module> lender_;
  Arena arena_;
  StringPool strings_;
  std::vector<Op> ops_;
  std::vector<Value> values_;
  std::vector<Block> blocks_;
  std::vector<Region> regions_;
  std::vector<Function> functions_;
  std::vector<Flow> flows_;
  Facts facts_;
  Buckets<Use> uses_;
  Buckets<Flow> flows_into_;
  std::vector<std::string> warnings_;
  std::vector<std::pair<OpId, Str>> missing_controls_;
  bool partial_ = false;
};

}  // namespace irscope::ir
