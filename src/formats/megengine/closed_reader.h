#pragma once

#include "ir/builder.h"

namespace irscope::formats::megengine {

/// Reads Megvii's closed format, `mgb0001`, from `begin` into `b`. Its layout is inferred from real files.
/// Parameters have no length, so reading stops at the first operator whose parameters are not known.
/// Throws ParseError if that leaves nothing.
void read_closed(ir::Builder& b, size_t begin);

}  // namespace irscope::formats::megengine
