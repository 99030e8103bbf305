#pragma once

#include <vector>

#include "formats/format.h"

namespace irscope::formats::ge {

std::vector<Format> formats();

}  // namespace irscope::formats::ge
