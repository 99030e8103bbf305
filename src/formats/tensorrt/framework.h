#pragma once

#include "formats/framework.h"

namespace irscope::formats::tensorrt {

Framework framework();

}  // namespace irscope::formats::tensorrt
