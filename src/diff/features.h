#pragma once

// Hashes that say how alike two nodes are, without their names or their order in the file.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace irscope::diff {

class Graph;

struct Feature {
  static constexpr size_t kRadii = 3;

  uint64_t meaning = 0;  ///< Its type and the attributes that say what it computes; a literal's value.
  uint64_t label = 0;    ///< That, and its literal operands.
  uint64_t own =
      0;  ///< What a diff would report of the node itself, but for a layout that is yet to be chosen.
  uint64_t exact = 0;     ///< That, its layout, and which part of a branch or a loop it is in.
  uint64_t contents = 0;  ///< Of a stored tensor, where the file has them.
  /// Labels within 1, 2 and 3 steps towards the inputs and the outputs. Thin ops are no step.
  std::array<uint64_t, kRadii> above{};
  std::array<uint64_t, kRadii> below{};
  uint64_t from_inputs = 0;  ///< Labels all the way.
  uint64_t from_outputs = 0;
  uint64_t colour =
      0;  ///< Exact, of all that it is connected to: equal only if the two look alike from anywhere.
};

using Features = std::vector<Feature>;

Features features_of(const Graph& graph);

}  // namespace irscope::diff
