#pragma once

#include <vector>

#include "formats/format.h"

namespace irscope::formats::xla {

std::vector<Format> formats();

}  // namespace irscope::formats::xla
