#pragma once

#include "formats/onnx/records.h"
#include "ir/builder.h"

namespace irscope::formats::onnx {

/// Turns the records into ops, values and regions, and warns of whatever does not fit together.
void lower_model(const ModelRecord& model, ir::Builder& builder);

}  // namespace irscope::formats::onnx
