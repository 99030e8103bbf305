#pragma once

// The JSON of an engine's layers, from `trtexec --exportLayerInfo` or the engine inspector.

#include "formats/format.h"

namespace irscope::formats::tensorrt {

Confidence detect_layers(const Source& source);
ir::Module read_layers(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options);

}  // namespace irscope::formats::tensorrt
