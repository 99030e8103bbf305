#pragma once

// PyTorch's own record of where nodes come from and which kernels they go into.

#include "codec/json.h"
#include "formats/format.h"
#include "ir/builder.h"

namespace irscope::formats::torch {

/// Returns the provenance mapping of a graph or of Inductor's output. It is in the piece for a recording,
/// later in the log for a trace, and beside the file in a debug folder.
std::optional<json::Document> provenance_of(const Source& source, const Piece& piece);

/// Gives the ops their origins in Dynamo's graph, or notes that this is Dynamo's graph.
void add_origins(ir::Builder& builder, const std::optional<json::Document>& provenance);

}  // namespace irscope::formats::torch
