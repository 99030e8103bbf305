#pragma once

#include "diff/mapping.h"

namespace irscope::diff {

/// The evidence that two free nodes of one type are the same node.
struct Likeness {
  int agreements = 0;  ///< Matched neighbours that they share.
  int conflicts = 0;   ///< Places where each has a matched neighbour, but not the same one.
  int above =
      0;  ///< How far alike they are towards the inputs: 0 to Feature::kRadii, and 1 more if all the way.
  int below = 0;
  bool has_lost_users = false;  ///< One has matched users, and the other has none of them.
  bool is_outdone = false;  ///< One is followed by a free op like itself, whose users fit the other better.
  bool same_meaning = false;
  bool same_label = false;
  bool same_exact = false;
  bool same_colour = false;

  int score() const;
};

Likeness likeness_of(const Mapping& mapping, uint32_t a, uint32_t b);

}  // namespace irscope::diff
