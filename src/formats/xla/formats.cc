#include "formats/xla/formats.h"

namespace irscope::formats::xla {

std::vector<Format> formats() { return {}; }

}  // namespace irscope::formats::xla
