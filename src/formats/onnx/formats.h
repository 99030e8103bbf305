#pragma once

#include <vector>

#include "formats/format.h"

namespace irscope::formats::onnx {

std::vector<Format> formats();

}  // namespace irscope::formats::onnx
