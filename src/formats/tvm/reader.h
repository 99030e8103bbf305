#pragma once

#include "formats/format.h"

namespace irscope::formats::tvm {

/// Reads one module, bare function or bare expression of Relay text.
ir::Module read_relay(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options);

}  // namespace irscope::formats::tvm
