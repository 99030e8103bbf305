#pragma once

// The names of the stages of `torch.compile`.

#include "formats/format.h"

namespace irscope::formats::torch {

/// For the title that a log gives a graph, such as "Joint graph 0".
StageLabel label_of_title(std::string_view title);

/// Knows the files of `TORCH_COMPILE_DEBUG`, and `fx-NUMBER-GRAPH-PHASE-NAME.txt`, which `irscope record`
/// writes.
std::optional<DumpName> decode_fx_name(std::string_view file_name);

}  // namespace irscope::formats::torch
