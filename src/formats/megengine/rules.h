#pragma once

#include "ir/dialect.h"

namespace irscope::formats::megengine {

/// The shape and cost rule of an operator; null if there is none.
ops::Rule rule_of(std::string_view type, ir::OpKind kind);

}  // namespace irscope::formats::megengine
