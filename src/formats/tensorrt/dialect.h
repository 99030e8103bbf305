#pragma once

#include "ir/module.h"

namespace irscope::formats::tensorrt {

const ir::Dialect& engine_dialect();

}  // namespace irscope::formats::tensorrt
