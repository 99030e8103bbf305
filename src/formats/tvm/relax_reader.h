#pragma once

#include "formats/format.h"

namespace irscope::formats::tvm {

ir::Module read_relax(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options);

}  // namespace irscope::formats::tvm
