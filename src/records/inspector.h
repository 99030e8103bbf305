#pragma once

// The records of a graph, an op and a value in full, as the viewer's inspector and `show` give them.

#include "ir/dataflow.h"
#include "records/changes.h"

namespace irscope::records {

struct Attr {
  Str name;
  std::string text;
  bool minor = false;    ///< It does not say what the op computes.
  bool is_code = false;  ///< It is the code of the op's kernel, which the op's record has whole.
  IRSCOPE_RECORD(Attr, name, text, minor, is_code)
};

struct ValueLink {
  uint32_t id = 0;
  Str name;
  std::string_view role;  ///< "value", "input", "weight", "constant" or "missing".
  std::string type;
  std::string elements;  ///< The start of a constant's contents.
  std::optional<OpRef> producer;
  IRSCOPE_RECORD(ValueLink, id, name, role, type, elements, producer)
};

struct Graph {
  std::string_view format;
  size_t ops = 0;
  size_t weights = 0;
  bool partial = false;
  std::vector<std::optional<ValueLink>> inputs;
  size_t input_count = 0;
  std::vector<std::optional<ValueLink>> outputs;
  size_t output_count = 0;
  std::vector<Attr> attrs;
  std::vector<Str> functions;  ///< Those that are called from several places, or from none.
  std::vector<std::string> warnings;
  IRSCOPE_RECORD(Graph, format, ops, weights, partial, inputs, input_count, outputs, output_count, attrs,
                 functions, warnings)
};

struct Operand {
  uint32_t slot = 0;
  Str port;                        ///< What the op's schema calls the slot.
  bool back = false;               ///< The value comes from the loop's previous iteration.
  std::string expected;            ///< The type that the op wants, if the value has another.
  std::optional<ValueLink> value;  ///< What fills the slot, past tuples and the borders of regions.
  std::vector<Attr> attrs;
  IRSCOPE_RECORD(Operand, slot, port, back, expected, value, attrs)
};

struct Users {
  size_t user_count = 0;
  std::vector<OpRef> users;  ///< The first 100.
};

struct OpResult : Users {
  Str port;
  ValueLink value;
  IRSCOPE_RECORD(OpResult, port, value, user_count, users)
};

struct OpText {
  std::string place;
  size_t first_line = 0;
  bool cut = false;
  std::vector<std::string> lines;
  IRSCOPE_RECORD(OpText, place, first_line, cut, lines)
};

struct Op : OpRef {
  Str scope;
  std::string stream;
  std::vector<Str> origins;
  Str function;
  std::vector<Attr> attrs;
  std::vector<Operand> operands;
  std::vector<OpResult> results;
  std::vector<OpRef> after;
  OpText source;
  std::vector<std::string> sources;  ///< The lines of the model that made it, the innermost first.
  std::string_view code;             ///< The code of its kernel, or empty.
  std::vector<OpRef> event_ends;     ///< For an op that records or awaits an event, those at its other end.
  IRSCOPE_RECORD(Op, id, name, type, scope, stream, origins, function, attrs, operands, results, after,
                 source, sources, code, event_ends)
};

struct Value : Users {
  ValueLink value;
  std::string dtype;
  std::string shape;
  Str layout;
  std::string origin;
  bool inferred = false;
  Str place;  ///< The device.
  std::vector<Attr> attrs;
  IRSCOPE_RECORD(Value, value, dtype, shape, layout, origin, inferred, place, attrs, user_count, users)
};

struct Contents {
  size_t count = 0;
  size_t zeros = 0;
  size_t nans = 0;
  size_t infinities = 0;
  std::string min;
  std::string max;
  std::string mean;
  std::string std;
  std::vector<std::string> preview;
  std::vector<size_t> bins;
  IRSCOPE_RECORD(Contents, count, zeros, nans, infinities, min, max, mean, std, preview, bins)
};

struct Pattern {
  size_t count = 0;
  std::string text;
  bool is_variant = false;  ///< It tells some changes of the pattern before it apart from the rest.
  size_t total = 0;
  std::vector<std::string> boundary;  ///< Changes to what is no op, such as a parameter or an output.
  std::vector<Change> changes;
  IRSCOPE_RECORD(Pattern, count, text, is_variant, total, boundary, changes)
};

struct Changes {
  std::string verdict;  ///< In words, or empty if there is nothing to add to the changes.
  bool partial = false;
  std::vector<Pattern> patterns;
  std::string also;  ///< The ops that the patterns do not name.
  /// For each fusion that left some like blocks out, a sentence and then how those differ.
  std::vector<std::vector<std::string>> exceptions;
  IRSCOPE_RECORD(Changes, verdict, partial, patterns, also, exceptions)
};

std::string_view name_of(ir::ValueRole role);

class Inspector {
 public:
  /// Both must outlive it. `types` are the inferred ones, by value.
  Inspector(const ir::Module& module, std::span<const ir::Type* const> types);

  /// Describes the main graph, or the function.
  Graph graph(ir::FunctionId function = {}) const;
  Op op(ir::OpId id, size_t most_lines) const;
  Value value(ir::ValueId id) const;
  /// Reads the contents from the file. Throws Error if it cannot.
  Contents contents(ir::ValueId id) const;

  /// What fills an op's operands, past tuples and region borders.
  std::vector<ir::Supply> supplies_of(ir::OpId id) const;

 private:
  std::optional<ValueLink> link(ir::ValueId id) const;
  Users users(ir::ValueId id) const;
  std::vector<Attr> attrs(const ir::Op* op, ir::Attrs all) const;
  Operand operand(const ir::Op& op, const ir::Supply& supply) const;

  const ir::Module& module_;
  std::span<const ir::Type* const> types_;
  Buckets<ir::Supply> supplies_;
  Buckets<ir::OpId> writers_;    // By op.
  Buckets<ir::OpId> users_;      // By value.
  std::vector<size_t> offsets_;  // Of all ops, in rising order.
};

/// A change with its recipe.
Change inspect_change(const ir::Module& before, const ir::Module& after, const diff::Change& change);

/// The summary of a diff, with the first 500 changes of each pattern.
Changes inspect_changes(const ir::Module& before, const ir::Module& after, const diff::Diff& diff);

}  // namespace irscope::records
