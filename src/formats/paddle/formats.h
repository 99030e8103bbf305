#pragma once

#include <vector>

#include "formats/format.h"

namespace irscope::formats::paddle {

std::vector<Format> formats();

}  // namespace irscope::formats::paddle
