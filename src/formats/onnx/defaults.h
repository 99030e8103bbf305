#pragma once

#include "ir/module.h"

namespace irscope::formats::onnx {

/// Whether `attr` has the value that the newest schema of a known op gives it when it is left out.
bool is_schema_default(const ir::Op& op, const ir::Attr& attr);

}  // namespace irscope::formats::onnx
