#include "formats/ge/formats.h"

namespace irscope::formats::ge {

std::vector<Format> formats() { return {}; }

}  // namespace irscope::formats::ge
