#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/text.h"
#include "ir/attr.h"
#include "ir/op_kind.h"

namespace irscope::ops {
class Node;
/// Works out the results and the cost of one op. See ops/node.h.
using Rule = void (*)(Node& node);
}  // namespace irscope::ops

namespace irscope::ir {

class Builder;
class Module;
struct Op;
struct Region;
struct Allocation;

enum class AttrRole : uint8_t {
  Meaning,      ///< Says what the op computes. Pictures show it; diffs report it.
  Detail,       ///< A decision of the compiler, such as an engine or an offset. Only diffs report it.
  Optional,     ///< A detail that only some dumps print. A diff reports it where both have it.
  Bookkeeping,  ///< Ids, hashes, caches and copies of facts held elsewhere. Only a strict diff reports it.
};

/// What an op does to a loop counter, as far as that determines the trip count.
enum class CounterRole : uint8_t { None, Add, Subtract, Less, LessOrEqual, Greater, GreaterOrEqual };

/// What an op has to do with quantised tensors.
enum class Quantising : uint8_t { None, Quantises, Dequantises, Computes };

/// The step of training that an op belongs to, as far as its own type or scope says.
enum class TrainingRole : uint8_t {
  None,
  Primal,          ///< Its scope says that it is being differentiated.
  Gradient,        ///< Its type says that it computes a gradient.
  ScopedGradient,  ///< Its scope says so, and then the scopes of all such ops do.
  Update,          ///< It is an optimiser's.
};

/// What an op does with the buffer in one of its operands.
struct Access {
  bool reads = true;
  bool writes = false;
  bool is_aliased = false;  ///< The op's results share the buffer.

  static Access view() { return {.reads = false, .is_aliased = true}; }
  static Access in_place() { return {.writes = true, .is_aliased = true}; }
};

/// What an op does to state that is not among its operands.
struct SideEffect {
  std::string_view global;  ///< The name of a variable that it uses; empty if there is none.
  Access access;            ///< What it does to that variable.
  bool is_fence = false;    ///< No access to any buffer may move past it, nor may another fence.
};

/// Says that an op runs one kernel.
struct Launch {
  std::string_view kernel;  ///< Its name, which may be empty.
  std::string_view code;    ///< Empty if the dump lacks it.
  bool is_library = false;  ///< The compiler calls it, and did not generate it.
  Attrs named_ops;          ///< The names of the ops that the compiler says it holds, if it has said.
};

/// What a diff must know of the language in which kernels are written.
struct CodeSyntax {
  /// Whether a word that is neither called nor a member is a variable, whose name means nothing.
  bool (*is_variable)(std::string_view word) = nullptr;
  /// Whether a line records decisions of the compiler, and does nothing.
  bool (*is_annotation)(std::string_view line) = nullptr;
  /// Whether `name = …` and `for name in …` always make a new variable.
  bool has_single_assignment = false;
  /// Whether the later code has other operations or constants, which lowering leaves alone. It may be null.
  bool (*does_other_arithmetic)(std::string_view before, std::string_view after) = nullptr;
};

/// What one framework's op types and attributes mean. Each lives in formats/, as a static object.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// Fills in the module's `Facts` and the flags of its ops. `Builder::finish` calls this last.
  virtual void add_facts(Builder& /*builder*/) const {}
  /// The lines of the model's source that made the op, each as "file:line", the innermost call first.
  virtual std::vector<std::string> source_lines(const Op& /*op*/) const { return {}; }
  virtual OpKind kind(std::string_view type) const = 0;
  /// Returns the shape and cost rule for an op type, or null if there is none.
  virtual ops::Rule rule(std::string_view /*type*/, OpKind /*kind*/) const { return nullptr; }
  /// Returns a rule that sets a loop's trip count or condition in its `Work`, or null if the dialect knows
  /// neither.
  virtual ops::Rule loop_rule(std::string_view /*type*/) const { return nullptr; }
  virtual CounterRole counter_role(const Op& /*op*/) const { return CounterRole::None; }
  /// Whether the op only gives its first operand another shape, keeping the order of the elements. The
  /// default decides by the op's title.
  virtual bool is_reshape(const Op& op) const;
  /// For a collective op, returns the attributes that name its group of devices, or "?" if it has none. For
  /// any other op it returns "". The default recognises the names that most frameworks use.
  virtual std::string collective_groups(const Op& op) const;
  /// The defaults of these two recognise the names that most frameworks use.
  virtual Quantising quantising(const Op& op) const;
  virtual TrainingRole training_role(const Op& op) const;
  /// Whether an input of this name is a gradient.
  virtual bool is_gradient_input(std::string_view /*name*/) const { return false; }
  /// Whether the attribute only repeats the op's operands and their types.
  virtual bool is_signature(const Attr& /*attr*/) const { return false; }
  /// The type as a title, without the dialect's prefix.
  virtual std::string_view title(std::string_view type) const { return type; }
  /// The type without any dialect or overload: "add" for `arith.add` and for `aten.add.Tensor`.
  virtual std::string_view bare_name(std::string_view type) const;
  /// Takes a bare name in lower case and without punctuation, and returns the word that most frameworks have
  /// for the same operation: "add" for "addv2".
  virtual std::string_view common_word(std::string_view word) const { return word; }
  /// The title of one op. It says more than its type's where an attribute picks the operation: "RELU".
  virtual std::string_view title_of(const Op& op) const;
  /// Whether a value's name is only a serial number within one dump, and so means another value in the next.
  virtual bool is_serial_name(std::string_view /*name*/) const { return false; }
  /// Whether the op passes its operands to its regions and takes their results, as opposed to only referring
  /// to them.
  virtual bool runs_regions(const Op& /*op*/) const { return true; }
  /// Whether a function's name only lists the ops that were fused into it.
  virtual bool is_list_of_ops(std::string_view /*name*/) const { return false; }
  /// Whether the op's region runs as one kernel, so that the values in it take no memory.
  virtual bool is_kernel(const Op& /*op*/) const { return false; }
  /// Returns the kernel that the op runs. It is nothing for an op that the framework carries out with a
  /// kernel of its own, unless `Facts::lists_launches` is set.
  virtual std::optional<Launch> launch_of(const Module& module, const Op& op) const;
  /// Returns null unless the attribute of an op is a kernel's code.
  virtual const CodeSyntax* code_syntax(const Attr& /*attr*/) const { return nullptr; }
  /// Returns the operand whose buffer the op's results alias, as with a view or an in-place update.
  virtual std::optional<uint32_t> shared_operand(const Module& module, const Op& op) const;
  /// Whether the model may have weights that the graph leaves out, or does not distinguish from its inputs.
  virtual bool hides_weights(const Module& /*module*/) const { return false; }
  /// Returns the addresses that the compiler gave the graph's tensors in main memory, or nothing if the dump
  /// has none. The main region's attribute "other_memory_spaces" has the size of each other space, by name.
  virtual std::vector<Allocation> allocations(const Module& /*module*/) const;
  /// Whether the order of the op's operands makes no difference.
  virtual bool is_commutative(const Op& /*op*/) const { return false; }
  virtual AttrRole role(const Op& /*op*/, const Attr& /*attr*/) const { return AttrRole::Meaning; }
  /// Whether leaving `attr` out would mean the same.
  virtual bool is_default(const Op& /*op*/, const Attr& /*attr*/) const { return false; }
  /// The role of an attribute of the model, of a function or of a region.
  virtual AttrRole graph_role(const Attr& /*attr*/) const { return AttrRole::Detail; }
  /// Names the definition of the op's type that the model asks for, such as "as of opset 13". Two versions
  /// under which this op computes the same have the same name.
  virtual std::string definition_of(const Module& /*module*/, const Op& /*op*/) const { return {}; }

  /// Whether some of the module's ops may overwrite a buffer. If not, their order is free.
  virtual bool may_write(const Module& /*module*/) const { return false; }
  virtual Access access(const Module& /*module*/, const Op& /*op*/, uint32_t /*slot*/) const { return {}; }
  virtual SideEffect side_effect(const Op& /*op*/) const { return {}; }
};

/// Maps words, such as a dialect's op types, to values. Each value comes with a string literal that lists its
/// words, separated by spaces.
template <class T>
class WordTable {
 public:
  WordTable(std::initializer_list<std::pair<T, std::string_view>> groups) {
    for (const auto& [item, words] : groups) {
      for (std::string_view word : split(words, ' ')) items_.emplace(word, item);
    }
  }
  /// Returns T's default for a word that is not listed.
  T operator[](std::string_view word) const {
    const auto found = items_.find(word);
    return found == items_.end() ? T() : found->second;
  }

 private:
  TextMap<T> items_;
};

using KindTable = WordTable<OpKind>;

/// A set of words, separated by spaces. For a literal, the compiler builds a Bloom filter that rules out most
/// other words.
class Words {
 public:
  consteval Words(const char* literal) : text_(literal), filter_(0) {  // NOLINT(google-explicit-constructor)
    for (size_t begin = 0, end = 0; begin < text_.size(); begin = end + 1) {
      end = std::min(text_.find(' ', begin), text_.size());
      if (end > begin) filter_ |= bit_of(text_.substr(begin, end - begin));
    }
  }
  constexpr Words(std::string_view text) : text_(text) {}  // NOLINT(google-explicit-constructor)

  bool has(std::string_view word) const {
    return !word.empty() && (filter_ & bit_of(word)) != 0 && lists(word);
  }

 private:
  static constexpr uint64_t bit_of(std::string_view word) {
    return uint64_t{1} << ((word.size() * 7 + static_cast<size_t>(word.front() * 3 + word.back())) % 64);
  }
  bool lists(std::string_view word) const;

  std::string_view text_;
  uint64_t filter_ = UINT64_MAX;
};

inline bool is_among(std::string_view word, Words words) { return words.has(word); }

}  // namespace irscope::ir
