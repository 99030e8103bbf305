#pragma once

#include <vector>

#include "formats/format.h"

namespace irscope::formats::mlir {

std::vector<Format> formats();

}  // namespace irscope::formats::mlir
