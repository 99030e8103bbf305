#pragma once

// Reads a program as print(program) and Paddle's logs write it.

#include "formats/format.h"

namespace irscope::formats::paddle {

/// A line that cannot be read is skipped with a warning, and the rest goes on.
ir::Module read_text(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options);

}  // namespace irscope::formats::paddle
