#pragma once

// A .pdiparams file: the tensors of a model's weights, back to back, in the order of their names. It holds
// neither the names nor a count, so only the model says which tensor is which.

#include <span>
#include <vector>

#include "ir/builder.h"

namespace irscope::formats::paddle {

/// Whether the bytes start as such a file does.
bool is_params(std::string_view bytes);

/// Gives contents to weights from the file beside the model, reading only the tensors' headers. Without such
/// a file nothing happens. `choices` are the sets of weights that it may hold, likeliest first; if none fits
/// in count, dtypes and shapes, that is a warning and no weight gets contents.
void attach_params(ir::Builder& builder, std::span<const std::vector<ir::ValueId>> choices);

}  // namespace irscope::formats::paddle
