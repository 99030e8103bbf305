#pragma once

// The JSON in which `torch.export.save` writes a graph into a `.pt2` archive. It is spelled as the program
// would print itself, and read as that. The archive's pickles are never looked at.

#include "formats/format.h"

namespace irscope::formats::torch {

Confidence detect_pt2(const Source& source);
ir::Module read_pt2(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options);

}  // namespace irscope::formats::torch
