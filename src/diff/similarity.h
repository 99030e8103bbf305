#pragma once

#include "diff/mapping.h"

namespace irscope::diff {

/// The evidence that two free nodes of one type are the same node.
struct Similarity {
  int agreements = 0;  ///< The number of matched neighbours that they share.
  int conflicts = 0;   ///< The number of slots in which both have a matched neighbour, but not the same one.
  /// How far their surroundings agree in each direction: 0 to Feature::kRadii, and 1 more if all the way.
  int upstream = 0;
  int downstream = 0;
  bool has_lost_users = false;  ///< One has matched users, and the other has none of them.
  bool same_semantics = false;
  bool same_op_and_literals = false;
  bool same_exact = false;
  bool same_neighbourhood = false;

  /// Estimates how much shorter the pair makes the explanation, in the weights of cost.h.
  int score() const;
};

Similarity similarity_of(const Mapping& mapping, uint32_t a, uint32_t b);

}  // namespace irscope::diff
