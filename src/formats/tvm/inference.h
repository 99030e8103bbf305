#pragma once

#include "formats/format.h"

namespace irscope::formats::tvm {

/// Relay's passes run InferType on fragments of the model, and on their own result before they return it, so
/// a log shows a pass's work first under that name. InferType itself changes nothing but types. This sets
/// aside the `pieces` of `text` where it seems to do more, which leaves each change to the pass that made it.
void set_inner_inference_aside(std::string_view text, std::span<Piece> pieces);

}  // namespace irscope::formats::tvm
