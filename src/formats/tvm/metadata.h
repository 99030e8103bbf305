#pragma once

#include <map>

#include "ir/builder.h"

namespace irscope::formats::tvm {

/// Gives `constants`, the values of `meta[relay.Constant][n]` by n, their types and contents from the
/// metadata section at `begin..end` of the source. A small one becomes a nameless Constant. Of a large one
/// only the header is decoded. Damage is a warning, since the graph is whole without the section.
void read_metadata(ir::Builder& builder, size_t begin, size_t end,
                   const std::map<size_t, ir::ValueId>& constants);

}  // namespace irscope::formats::tvm
