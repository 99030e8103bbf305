#pragma once

#include "formats/megengine/container.h"
#include "ir/builder.h"

namespace irscope::formats::megengine {

/// Reads a flatbuffer container of either version into `b`. Throws ParseError if no operator can be read.
void read_flat(ir::Builder& b, const Container& container);

}  // namespace irscope::formats::megengine
