#pragma once

#include <string>

#include "diff/mapping.h"

namespace irscope::diff {

/// Regions have no names to go by, so two are taken for the same if they serve the same purpose and each
/// holds more of the other's ops than any other region does.
std::vector<std::pair<ir::RegionId, ir::RegionId>> regions_that_share_ops(const Mapping& mapping);

ir::RegionId region_around(const ir::Module& module, const ir::Op& op);
/// None around the main graph or a function.
ir::RegionId outer_region(const ir::Module& module, ir::RegionId region);

/// "main", "if/then", "fused_conv2d_relu".
std::string region_path(const ir::Module& module, ir::RegionId region);
/// What the region's wrapper says of the ops inside, such as ` Compiler="dnnl"`; or nothing.
std::string purpose_text(const ir::Module& module, ir::RegionId region);

}  // namespace irscope::diff
