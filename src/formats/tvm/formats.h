#pragma once

#include <vector>

#include "formats/format.h"

namespace irscope::formats::tvm {

std::vector<Format> formats();

}  // namespace irscope::formats::tvm
