#pragma once

// Two runs' tensors side by side, and which went wrong first.

#include "diff/diff.h"
#include "ir/tensor_dump.h"
#include "measure/elements.h"
#include "table/table.h"

namespace irscope::measure {

struct ComparedTensor {
  enum class Status : uint8_t { Agrees, Differs, OtherShape, Unreadable, OnlyExpected, OnlyActual };

  /// The expected one and the actual one. Null for a side that lacks it; both point into the dumps.
  std::array<const ir::DumpedTensor*, 2> sides = {};
  Status status = Status::Agrees;
  Difference difference;
  std::string error_message;  ///< Why it is unreadable.

  ir::ValueId value;  ///< In the expected run's graph.

  // Set by `find_roots`.
  std::vector<uint32_t> inputs;  ///< The nearest compared tensors that it is made from.
  bool is_placed = false;        ///< Whether the graph or the dump says what it is made from.
  bool is_given = false;         ///< An input or a weight, which no op computes.
  bool is_root = false;
  uint32_t spoiler = kNone;  ///< The worst of its inputs that a root has spoiled, if it is off itself.

  // Set by `find_spans`, for a root.
  /// The ops that lie between it and the compared tensors before it, its own first. Any of them may be at
  /// fault.
  std::vector<ir::OpId> span;
  /// The names of the inputs that it is made from and that were not compared. They too may be the cause.
  std::vector<std::string> unchecked_inputs;

  /// Whether all that went into the root's op was compared, so that the fault can be nowhere else.
  bool is_certain() const { return span.size() <= 1 && unchecked_inputs.empty(); }
  const ir::DumpedTensor& tensor() const { return *sides[sides[0] != nullptr ? 0 : 1]; }
  bool is_float() const { return tensor().dtype.find("float") != std::string::npos; }
  bool is_compared() const { return status <= Status::OtherShape; }
};

struct Comparison {
  std::vector<ComparedTensor> tensors;  ///< In the order that they were made, as far as that is known.
  std::vector<std::string> notes;
};

/// The graphs that the two runs executed: none, one for both, or one each with their diff.
struct RunGraphs {
  const ir::Module* expected = nullptr;
  const ir::Module* actual = nullptr;
  const diff::Diff* diff = nullptr;
};

/// Tools that name a file after a tensor put an underscore for what a path cannot hold.
std::string as_file_name(std::string_view name);
/// "y" for "y[0]" and "y[2][keys]", which is how the parts of a sequence or a map are named.
std::string_view container_name(std::string_view name);

/// By tensor: its value, found by the framework's id, by name, or by its op and port; none if the graph lacks
/// it.
std::vector<ir::ValueId> values_of(const ir::TensorDump& dump, const ir::Module& module);

/// Pairs the tensors by name, or through the diff. With a diff, those that a pass took away or added are left
/// out, unless they are outputs of the graph.
Comparison pair_tensors(const ir::TensorDump& expected, const ir::TensorDump& actual,
                        const RunGraphs& graphs);

/// Compares each pair. With `stops`, drops all after the first that fails.
void compare_tensors(Comparison& comparison, const Tolerance& tolerance, bool stops);

/// Finds the tensors that differ although their inputs agree, and what each of them spoiled. Without a graph,
/// it follows what the dumps say of their inputs.
void find_roots(Comparison& comparison, const ir::Module* module, const Tolerance& tolerance);

/// Finds where the fault behind each root may lie, given that not every tensor was compared.
void find_spans(Comparison& comparison, const ir::Module* module);

/// "root", "first seen" for a root with a span of several ops, "spoiled", "differs", "ok" and the like.
std::string_view verdict_of(const ComparedTensor& tensor);
/// Its name, and after a mere number the name that the model has for it: "id:42 c3.weight".
std::string label_of(const ComparedTensor& tensor);
/// The largest error among its inputs.
double error_of_inputs(const Comparison& comparison, const ComparedTensor& tensor);
/// "[0, 3, 7]".
std::string index_text(const ComparedTensor& tensor, size_t index);
std::vector<int64_t> index_in(const ComparedTensor& tensor, size_t index);

/// A row for each tensor, with a plot of how the error grows.
table::Table comparison_table(const Comparison& comparison, const ir::Module* module);

}  // namespace irscope::measure
