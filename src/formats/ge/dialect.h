#pragma once

#include "ir/dialect.h"

namespace irscope::formats::ge {

/// GE's op types and attributes. `role` and `is_default` also judge the attributes of tensor descriptors.
const ir::Dialect& dialect();

}  // namespace irscope::formats::ge
