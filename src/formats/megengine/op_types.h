#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/op_kind.h"

namespace irscope::formats::megengine {

/// The type that a model file names by a hash, without its version: "MatrixMul". Empty if it is unknown.
std::string_view type_of_id(uint64_t id);

/// The type of an operator whose id is unknown: "Unknown_0123456789abcdef".
std::string unknown_type(uint64_t id);

/// A registered name as a type: "MatrixMulV2" gives "MatrixMul".
std::string_view without_version(std::string_view name);

/// What a model file and the graph JSON both call a type: "ConvolutionForward" gives "Convolution".
std::string_view base_name(std::string_view type);

ir::OpKind kind_of(std::string_view type);

}  // namespace irscope::formats::megengine
