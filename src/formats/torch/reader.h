#pragma once

#include "formats/format.h"

namespace irscope::formats::torch {

/// The phase of the stage that is read from Inductor's output. In a log, the `index` of its piece is the
/// Section with the graph that Inductor lowered, if the log has that.
inline constexpr std::string_view kKernelPhase = "inductor";

ir::Module read_fx(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options);

}  // namespace irscope::formats::torch
