#pragma once

#include <string>

#include "ir/module.h"

namespace irscope::formats::onnx {

/// The opset that the op's meaning dates from, as "as of opset 13". It is empty for an op that has always
/// meant the same. Of a domain or an opset that is not known, any change of version is taken to matter.
std::string definition_of(const ir::Module& module, const ir::Op& op);

}  // namespace irscope::formats::onnx
