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
  std::string trouble;  ///< Why it is unreadable.

  ir::ValueId value;  ///< In the expected run's graph.

  // Set by `find_roots`.
  std::vector<uint32_t> inputs;  ///< The nearest compared tensors that it is made from.
  bool is_placed = false;        ///< Whether the graph or the dump says what it is made from.
  bool is_given = false;         ///< An input or a weight, which no op computes.
  bool is_root = false;
  uint32_t spoiler = kNone;  ///< The worst of its inputs that a root has spoiled, if it is off itself.

  const ir::DumpedTensor& tensor() const { return *sides[sides[0] != nullptr ? 0 : 1]; }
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

/// By tensor: its value, found by the framework's id, by name, or by its op and port; none if the graph lacks
/// it.
std::vector<ir::ValueId> values_of(const ir::TensorDump& dump, const ir::Module& module);

/// Pairs the tensors by name, or through the diff. With a diff, those that a pass took away or added are left
/// out.
Comparison pair_tensors(const ir::TensorDump& expected, const ir::TensorDump& actual,
                        const RunGraphs& graphs);

/// Compares each pair. With `stops`, drops all after the first that fails.
void compare_tensors(Comparison& comparison, const Tolerance& tolerance, bool stops);

/// Finds the tensors that differ although their inputs agree, and what each of them spoiled. Without a graph,
/// it follows what the dumps say of their inputs.
void find_roots(Comparison& comparison, const ir::Module* module, const Tolerance& tolerance);

/// "root", "spoiled", "differs", "ok" and the like.
std::string_view verdict_of(const ComparedTensor& tensor);
/// The largest error among its inputs.
double error_of_inputs(const Comparison& comparison, const ComparedTensor& tensor);
/// "[0, 3, 7]".
std::string index_text(const ComparedTensor& tensor, size_t index);
std::vector<int64_t> index_in(const ComparedTensor& tensor, size_t index);

/// A row for each tensor, with a plot of how the error grows.
table::Table comparison_table(const Comparison& comparison, const ir::Module* module);

}  // namespace irscope::measure
