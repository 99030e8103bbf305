#pragma once

// A pass may replace every op, but a value that survives it still depends on the same inputs and weights. So
// the matched nodes that a value depends on, its landmarks, say where it stands in both graphs.

#include <compare>

#include "diff/mapping.h"

namespace irscope::diff {

/// The landmarks are numbered from 1, in the order in which the graph first needs them. A node's ancestry is
/// never less than that of its operands, so two graphs can be walked in step by it.
struct Ancestry {
  uint32_t latest = 0;
  /// The highest bit stands for `latest`, and the others for the 63 landmarks before it. Older ones are
  /// forgotten, which keeps the work linear.
  uint64_t recent = 0;
  /// The number of matmuls and convolutions with weights since the last landmark. Those weights have no
  /// match, or an earlier layer shares them. A pass that folds or quantises them keeps that number.
  uint32_t layers = 0;
  /// The number of biases and scales since the last of those layers that an earlier layer shares.
  uint32_t shared_terms = 0;

  auto operator<=>(const Ancestry&) const = default;
};

using Ancestries = std::array<std::vector<Ancestry>, 2>;

enum class Landmarks : uint8_t {
  Leaves,  ///< Only matched inputs and weights, so that the result can judge pairs of ops.
  All,     ///< Matched ops too. The nodes of a match then have one ancestry.
};

Ancestries ancestries_of(const Mapping& mapping, Landmarks landmarks);

}  // namespace irscope::diff
