#pragma once

#include "formats/ge/defs.h"

namespace irscope::formats::ge {

/// The name of the region that `child`, the owner's entry number `place`, becomes: "then", "body".
std::string region_name(const ir::Op& owner, const Child& child, size_t place);

/// States how values enter and leave the regions of `owner`, which must all be filled.
void add_flows(ir::Builder& b, ir::OpId owner);

}  // namespace irscope::formats::ge
