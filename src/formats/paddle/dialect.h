#pragma once

#include <string_view>

#include "ir/dialect.h"

namespace irscope::formats::paddle {

const ir::Dialect& dialect();

/// The op's name without its dialect and its in-place mark: "pd_op.add_" gives "add".
std::string_view base_name(std::string_view type);

}  // namespace irscope::formats::paddle
