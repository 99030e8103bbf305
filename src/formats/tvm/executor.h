#pragma once

// The graph executor's JSON, as `relay.build` gives it and as the debug executor rewrites it.

#include "formats/format.h"

namespace irscope::formats::tvm {

const ir::Dialect& executor_dialect();
Confidence detect_executor_graph(const Source& source);
ir::Module read_executor_graph(std::shared_ptr<const Source> source, const Piece& piece,
                               const ReadOptions& options);

}  // namespace irscope::formats::tvm
