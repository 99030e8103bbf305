#pragma once

#include "formats/format.h"

namespace irscope::formats::mlir {

ir::Module read_text(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options);

}  // namespace irscope::formats::mlir
