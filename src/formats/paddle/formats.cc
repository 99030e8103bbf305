#include "formats/paddle/formats.h"

namespace irscope::formats::paddle {

std::vector<Format> formats() { return {}; }

}  // namespace irscope::formats::paddle
