#pragma once

#include "scene/siblings.h"

namespace irscope::scene {

struct ConvexGroups {
  std::vector<uint32_t> group_of;  ///< By sibling, or kNone.
  std::vector<uint32_t> labels;    ///< By group, earlier pieces of a label first.
};

/// Groups siblings by label (kNone: in no group). A path that left a frame and came back would have to be
/// drawn upwards, so a label that has one is cut into several groups; any other stays whole.
ConvexGroups convex_groups(const Siblings& siblings, const std::vector<uint32_t>& labels);

}  // namespace irscope::scene
