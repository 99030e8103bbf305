#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace irscope::analysis {

struct Finding {
  /// "unreadable", "dangling", "cycle", "duplicate", "mismatch", "misfit", "dead", "unordered", "unpaired",
  /// "deadlock", "scale", "pair", "overflow" or "dynamic".
  std::string_view rule;
  bool is_fault = true;  ///< Otherwise it is only worth knowing.
  std::vector<ir::OpId> ops;
  std::string location;  ///< In the file.
  std::string message;
};

/// Returns the findings, roughly in the order of the rules above and then of the file. A weight of more than
/// `most_bytes` is not read.
std::vector<Finding> check(const ir::Module& module, size_t most_bytes = SIZE_MAX);

/// Returns "conv1 (Conv)", or "Conv id:3" for an op without a name.
std::string op_text(const ir::Module& module, ir::OpId id);

}  // namespace irscope::analysis
