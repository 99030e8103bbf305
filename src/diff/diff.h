#pragma once

// What changed between two graphs. docs/diff.md says what counts as a change.

#include <string>
#include <vector>

#include "diff/mapping.h"

namespace irscope::diff {

struct Options {
  /// Also report names, bookkeeping attributes, defaults that are spelled out, and newly inferred types.
  bool is_strict = false;
  std::vector<std::string> ignored_attrs;  ///< Names, in which * is any run of characters.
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
  Place,
  Region,
  Name,
};

/// One way in which an op differs from its match.
struct Detail {
  Aspect aspect = Aspect::Attribute;
  std::string where;   ///< "result 1", "operand 0"; empty for the op itself or its only result.
  std::string key;     ///< The attribute's name.
  std::string before;  ///< Empty where that side has none.
  std::string after;

  /// "dtype: float32 → float16".
  std::string text() const;
};

struct Change {
  Kind kind = Kind::Same;
  /// Each in the order of data flow. Ops that were folded into one constant are removed together.
  std::vector<ir::OpId> before;
  std::vector<ir::OpId> after;
  Reason reason = Reason::None;
  std::vector<Detail> details;
  /// For an op that was removed or added as a copy of another: the op that does its work on the other side.
  ir::OpId twin;
};

/// Changes of one sort, as one line of the summary.
struct Pattern {
  std::string text;  ///< "Conv2D + LeakyRelu → Conv2D", without the count.
  size_t count = 0;
  std::vector<uint32_t> changes;  ///< A change with several details is in several patterns.
  bool is_sweep = false;          ///< Annotations alone.

  std::string line() const;
};

struct Diff {
  std::vector<Change> changes;    ///< Each op is in one, but for syntax that did not change.
  std::vector<Detail> boundary;   ///< Changes to the graph's own inputs and outputs.
  std::vector<Pattern> patterns;  ///< The most telling first.
  /// Inputs, weights and other values that no op makes, before and after.
  std::vector<std::pair<const ir::Value*, const ir::Value*>> leaves;
  size_t unseen_weights = 0;  ///< Matched, but with contents that one of the files does not have.

  bool is_empty() const { return patterns.empty(); }
};

Diff compare(const Graph& before, const Graph& after, const Options& options = {});

std::string_view name_of(Kind kind);
std::string_view name_of(Aspect aspect);
/// Completes "matched by".
std::string_view name_of(Reason reason);

}  // namespace irscope::diff
