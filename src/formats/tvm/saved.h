#pragma once

// What `tvm.ir.save_json` writes. The module is spelled as TVM would print it, and read as that.

#include "formats/format.h"

namespace irscope::formats::tvm {

Confidence detect_saved_module(const Source& source);
ir::Module read_saved_module(std::shared_ptr<const Source> source, const Piece& piece,
                             const ReadOptions& options);

}  // namespace irscope::formats::tvm
