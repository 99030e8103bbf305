#pragma once

#include "ir/dialect.h"

namespace irscope::formats::paddle {

/// The shape and cost rule of an op of PIR or of a legacy program; null if there is none.
ops::Rule rule_of(std::string_view type, ir::OpKind kind);

}  // namespace irscope::formats::paddle
