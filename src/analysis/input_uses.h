#pragma once

// What a graph does with its inputs of whole numbers, which says what numbers they may hold.

#include "ops/inference.h"

namespace irscope::analysis {

struct InputUse {
  /// If its elements become indices: how many things they choose among, at the use that has the fewest.
  std::optional<int64_t> index_count;
  /// Whether its elements are turned into floats or truth values, as a mask's are.
  bool is_converted = false;
};

/// For each of `inputs`. The inference must have kept its elements.
std::vector<InputUse> input_uses(const ir::Module& module, const ops::Inference& inference,
                                 std::span<const ir::ValueId> inputs);

}  // namespace irscope::analysis
