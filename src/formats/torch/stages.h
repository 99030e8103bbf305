#pragma once

// The names of the stages of `torch.compile`.

#include "formats/format.h"

namespace irscope::formats::torch {

/// The phase of a graph that a backend such as vLLM writes into the trace itself.
inline constexpr std::string_view kBackendPhase = "backend";

/// The label for the title that a log gives a graph, such as "Joint graph 0".
StageLabel label_of_title(std::string_view title);

/// The label of the last stage, which has the kernels.
StageLabel label_of_kernels();

/// The frame id in a header of TORCH_LOGS, so that `[0/1]` gives "0.1". Empty if there is none.
std::string frame_in_header(std::string_view line);

/// These read the frame id and the stage from the line of JSON that TORCH_TRACE writes before a graph.
std::string frame_in_trace_record(std::string_view line);
StageLabel label_of_trace_record(std::string_view line);

/// Decodes the file names of `TORCH_COMPILE_DEBUG`, and `fx-NUMBER-GRAPH-PHASE-NAME.txt`, which `irscope
/// record` writes.
std::optional<DumpName> decode_fx_name(std::string_view file_name);

}  // namespace irscope::formats::torch
