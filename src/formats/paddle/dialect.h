#pragma once

#include <string>
#include <string_view>

#include "ir/dialect.h"

namespace irscope::formats::paddle {

const ir::Dialect& dialect();

/// The op's name without its dialect and its in-place mark: "pd_op.add_" gives "add".
std::string_view base_name(std::string_view type);

/// A path of layers as Op::scope has it: "/Net/Linear/" gives "Net/Linear".
std::string scope_path(std::string_view written);

}  // namespace irscope::formats::paddle
