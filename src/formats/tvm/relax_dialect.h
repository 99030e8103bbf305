#pragma once

#include "ir/dialect.h"

namespace irscope::formats::tvm {

const ir::Dialect& relax_dialect();

}  // namespace irscope::formats::tvm
