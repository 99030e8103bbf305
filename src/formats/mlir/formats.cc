#include "formats/mlir/formats.h"

namespace irscope::formats::mlir {

std::vector<Format> formats() { return {}; }

}  // namespace irscope::formats::mlir
