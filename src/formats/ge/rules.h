#pragma once

#include "ir/dialect.h"

namespace irscope::formats::ge {

/// The shape and cost rule of an op, in terms of origin shapes; null if there is none.
ops::Rule rule_of(std::string_view type, ir::OpKind kind);

}  // namespace irscope::formats::ge
