#pragma once

#include "codec/source.h"
#include "formats/graph_breaks.h"

namespace irscope::formats::torch {

/// Reads Dynamo's graph breaks and recompilations, as `TORCH_LOGS` and `TORCH_TRACE` write them.
void read_breaks(const Source& source, GraphBreaks& breaks);

}  // namespace irscope::formats::torch
