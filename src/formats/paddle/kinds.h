#pragma once

#include <string_view>

#include "ir/op_kind.h"

namespace irscope::formats::paddle {

/// An in-place variant and a gradient have the kind of the op they are named after.
ir::OpKind kind_of(std::string_view type);

}  // namespace irscope::formats::paddle
