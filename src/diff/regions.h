#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "diff/mapping.h"

namespace irscope::diff {

/// Tells whether an op has moved to another region. Regions have no names to go by, so two are the same if
/// each holds more of the other's ops than any other region does.
class RegionMatcher {
 public:
  explicit RegionMatcher(const Mapping& mapping);

  /// Nothing if the ops are in the same region; else where each is, as `region_path` gives it.
  std::optional<std::pair<std::string, std::string>> compare(const ir::Op& before, const ir::Op& after) const;

 private:
  bool is_same(ir::RegionId before, ir::RegionId after) const;

  const Mapping& mapping_;
  std::array<std::unordered_map<uint32_t, uint32_t>, 2> favourites_;  // By region: one of the other side.
};

/// "main", "if/then", "fused_conv2d_relu".
std::string region_path(const ir::Module& module, ir::RegionId region);

}  // namespace irscope::diff
