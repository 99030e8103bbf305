#pragma once

// Uses repetition as evidence: a pass does to one layer what it does to the others. Ops are alike if the
// graph looks the same for two edges around them, and like ops vote on what became of them.

#include "diff/mapping.h"

namespace irscope::diff {

class Repeats {
 public:
  /// Takes the vote on the mapping as it is now.
  explicit Repeats(const Mapping& mapping);

  /// Returns whether most of the ops like this one fared otherwise. `partner` may be kNone.
  bool is_odd(Side side, uint32_t node, uint32_t partner) const;

 private:
  static constexpr uint64_t kNoMajority = 0;
  static constexpr uint64_t kNoPartner = 1;

  uint64_t look_of(Side side, uint32_t node) const;

  const Mapping& mapping_;
  /// For each node, the look of the partner that most ops like it have.
  std::array<std::vector<uint64_t>, 2> usual_;
};

}  // namespace irscope::diff
