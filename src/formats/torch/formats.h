#pragma once

#include <vector>

#include "formats/format.h"

namespace irscope::formats::torch {

std::vector<Format> formats();

}  // namespace irscope::formats::torch
