#include "formats/onnx/formats.h"

namespace irscope::formats::onnx {

std::vector<Format> formats() { return {}; }

}  // namespace irscope::formats::onnx
