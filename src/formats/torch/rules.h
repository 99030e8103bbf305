#pragma once

#include "ir/dialect.h"

namespace irscope::formats::torch {

/// Null if nothing is known of what such an op gives.
ops::Rule fx_rule(std::string_view type, ir::OpKind kind);

}  // namespace irscope::formats::torch
