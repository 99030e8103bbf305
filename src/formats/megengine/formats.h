#pragma once

#include <vector>

#include "formats/format.h"

namespace irscope::formats::megengine {

std::vector<Format> formats();

}  // namespace irscope::formats::megengine
