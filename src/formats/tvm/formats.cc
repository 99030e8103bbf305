#include "formats/tvm/formats.h"

namespace irscope::formats::tvm {

std::vector<Format> formats() { return {}; }

}  // namespace irscope::formats::tvm
