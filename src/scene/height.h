#pragma once

#include <unordered_map>

#include "scene/siblings.h"

namespace irscope::scene {

/// Estimates how tall a picture will be, from the longest path through the frames that are open.
class HeightEstimate {
 public:
  /// The outline's frames may be opened and closed between estimates.
  explicit HeightEstimate(const Outline& outline);

  int32_t pixels() { return height_of(0); }

 private:
  struct Level {
    Siblings siblings;
    std::vector<uint32_t> order;  // It is empty until it is needed.
    Buckets<> users;
  };

  int32_t height_of(uint32_t index);

  const Outline& outline_;
  std::unordered_map<uint32_t, Level> levels_;  // By frame.
  std::vector<uint32_t> rows_;                  // By part.
};

/// Whether the part is the frame of an instance for which another one is drawn.
bool is_spare_instance(const Outline& outline, uint32_t part);

}  // namespace irscope::scene
