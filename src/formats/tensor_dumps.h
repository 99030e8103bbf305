#pragma once

// The tensors that a run left behind, in any format. docs/tensor-formats.md says how each is named.

#include <optional>
#include <string>
#include <vector>

#include "ir/tensor_dump.h"

namespace irscope::formats {

/// Lists a file, a folder with all below it, or an archive. Formats are found from the content. It reads
/// headers only and keeps no file open or mapped, but for one temporary file if `path` is an archive or is
/// compressed. Throws Error if there is no tensor to be had.
ir::TensorDump read_tensor_dump(const std::string& path);

/// A tensor that another tool found to differ between two runs.
struct ReportedMismatch {
  enum class Kind : uint8_t { NotEqual, NotFinite, ShapeMismatch };

  ir::DumpedTensor tensor;  ///< The first run's, with no `load`. Its place is the line of the report.
  Kind kind = Kind::NotEqual;
  std::vector<int64_t> index;  ///< Of the first element that differs, for NotEqual.
  /// That element in each run. For NotFinite, the sum of all elements.
  std::optional<double> expected;
  std::optional<double> actual;
  std::optional<double> error;
  std::vector<int64_t> actual_dims;  ///< The second run's, for ShapeMismatch.
  std::string verdict;               ///< As printed: "not equal: shape=(2,) ...".
};

/// Reads the saved output of MegEngine's compare_binary_iodump. Nothing if `path` is not a regular file with
/// at least one record of that. Throws Error if it cannot be read.
std::optional<std::vector<ReportedMismatch>> read_comparison_report(const std::string& path);

}  // namespace irscope::formats
