#include "formats/torch/formats.h"

namespace irscope::formats::torch {

std::vector<Format> formats() { return {}; }

}  // namespace irscope::formats::torch
