#pragma once

// Computes what changed between two graphs. docs/diff.md says what counts as a change.

#include <string>
#include <vector>

#include "diff/mapping.h"

namespace irscope::diff {

struct Options {
  /// Also report names, bookkeeping attributes, defaults that are spelled out, and newly inferred types.
  bool is_strict = false;
  std::vector<std::string> ignored_attrs;  ///< Glob patterns, in which * matches any run of characters.

  bool operator==(const Options&) const = default;
};

enum class Kind : uint8_t { Same, Changed, Added, Removed, Fused, Split, Rewritten };

enum class Aspect : uint8_t {
  Type,
  Attribute,
  Annotation,  ///< An attribute that records a decision of the compiler, not what the op computes.
  Dtype,
  Shape,
  Layout,
  Weight,
  Operand,
  Control,
  Stream,
  Device,
  Region,
  Name,
  Callee,
  Count,    ///< The number of results, arguments, regions or blocks.
  Order,    ///< The order of two ops that use the same memory.
  Folding,  ///< A folded constant differs from what the folded ops compute.
  /// The code of the op's kernel. `before` has the removed lines and `after` the added ones, each as "12:
  /// text". The key is "arithmetic" if the kernel no longer has the same operations and constants.
  Code,
};

/// One way in which an op differs from its match.
struct Detail {
  Aspect aspect = Aspect::Attribute;
  std::string where;   ///< "result 1", "operand 0"; empty for the op itself or its only result.
  std::string key;     ///< The attribute's name.
  std::string before;  ///< Empty where that side has none.
  std::string after;

  /// Returns a line such as "dtype: float32 → float16".
  std::string text() const;
};

/// One operand, attribute or result of a new op, or one property of its surroundings.
struct Trait {
  std::string key;
  std::string value;
  /// Two changes of one pattern agree in this trait if their hashes are equal (see variants.h). The hash is 0
  /// for a trait that the old ops had too, and for one that is not expected to agree.
  uint64_t variant_hash = 0;
  bool is_wiring = false;  ///< The hash covers where an operand comes from, and not what it holds.
  bool is_minor = false;   ///< A short listing leaves it out.
  std::string summary;     ///< The part of the value that was hashed, if that is not all of it.
};

/// Describes an op that only the later graph has.
struct NewOp {
  ir::OpId op;
  std::string title;
  uint64_t role_hash = 0;  ///< Equal for the ops that play the same role in two changes of one pattern.
  bool is_minor = false;   ///< It is a constant that its users show, or an op that has only moved.
  std::vector<Trait> operands;
  std::vector<Trait> attributes;
  std::vector<Trait> results;
  std::vector<Trait> context;  ///< Its region, its callee, what its regions yield, and what it runs after.
};

/// Records that ops which both graphs have now read another value, because of a change next to them.
struct Replacement {
  std::string before;
  std::string after;
  std::vector<std::string> users;
  uint64_t role_hash = 0;     ///< The role of the old value in the change, as in NewOp.
  uint64_t variant_hash = 0;  ///< Where the new value comes from, as in Trait.
  bool is_minor = false;      ///< No other value could have replaced the old one.
};

struct Change {
  Kind kind = Kind::Same;
  /// Both lists are in topological order. Ops that were folded into one constant are removed together.
  std::vector<ir::OpId> before;
  std::vector<ir::OpId> after;
  Reason reason = Reason::None;
  std::vector<Detail> details;
  /// If the op was removed or added as a duplicate, this is the op that does its work on the other side.
  ir::OpId twin;
  /// Together with the details, these two say all that is needed to make the later graph from the earlier
  /// one.
  std::vector<NewOp> made_of;
  std::vector<Replacement> replacements;

  /// Formats `made_of` and `replacements` as lines such as "Gemm(x, w, alpha=2) → float32 1×8". The minor
  /// parts are left out unless `in_full` is set.
  std::vector<std::string> recipe(bool in_full) const;
};

/// A group of similar changes, which is one line of the summary.
struct Pattern {
  std::string text;  ///< "Conv2D + LeakyRelu → Conv2D", without the count.
  size_t count = 0;
  std::vector<uint32_t> changes;  ///< A change with several details is in several patterns.
  /// The indices of the boundary changes that it sums up, if it does not spell them out.
  std::vector<uint32_t> boundary;
  bool is_sweep = false;    ///< Only annotations changed.
  bool is_variant = false;  ///< It tells some changes of another pattern apart from the rest.

  std::string line() const;
};

/// Blocks that a pass left alone, although it fused their siblings.
struct Exception {
  std::string text;  ///< "11 of 12 attention blocks were fused; layers.7 was not".
  size_t fused = 0;
  size_t total = 0;
  std::vector<std::string> differences;  ///< How those blocks differ from their siblings.
  std::vector<ir::OpId> ops;             ///< The main op of each, in the earlier graph.
};

enum class Verdict : uint8_t {
  Same,
  /// Nothing that was compared differs, but some weights or attributes could not be compared.
  SameStructure,
  Different,
  CannotTell,  ///< Nothing differs in what could be read of the graphs.
};

/// Counts what the files only refer to, and so could not be compared.
struct Unseen {
  size_t weights = 0;            ///< Weights whose contents one of the files lacks.
  size_t attribute_records = 0;  ///< Matched ops whose attributes the text omits.

  bool any() const { return weights > 0 || attribute_records > 0; }
};

struct Diff {
  std::vector<Change> changes;    ///< Each op is in one change, except for unchanged syntax ops.
  std::vector<Detail> boundary;   ///< Changes to the graph's own inputs, outputs and attributes.
  std::vector<Pattern> patterns;  ///< The most informative pattern comes first.
  /// Counts the ops that were added, removed or moved, and that no pattern names. It may be empty.
  std::string also;
  std::vector<Exception> exceptions;
  /// The matched pairs, old and new, of inputs, weights and other values that no op produces.
  std::vector<std::pair<const ir::Value*, const ir::Value*>> leaves;
  /// The unchanged syntax ops that were matched, old and new, such as the calls of a shared function.
  std::vector<std::pair<ir::OpId, ir::OpId>> same_syntax;
  Unseen unseen;
  bool is_partial = false;  ///< Some of one graph could not be read.

  bool is_empty() const { return patterns.empty(); }
  Verdict verdict() const;
};

Diff compare(const Graph& before, const Graph& after, const Options& options = {});

/// Returns what `compare` gives for a graph and itself, without the work of matching.
Diff unchanged(const Graph& graph, const Options& options = {});

/// Returns text such as "no changes in structure; 53 weights not compared". For graphs that differ, it says
/// only what was not compared, if anything.
std::string verdict_text(Verdict verdict, const Unseen& unseen);

std::string_view name_of(Kind kind);
std::string_view name_of(Aspect aspect);
std::string_view name_of(Verdict verdict);
/// Returns the words that follow "matched by".
std::string_view name_of(Reason reason);

}  // namespace irscope::diff
