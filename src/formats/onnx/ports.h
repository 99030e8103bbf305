#pragma once

#include <span>
#include <string_view>

namespace irscope::formats::onnx {

/// The schema's names for the inputs of an op that takes parameters as inputs, so that a picture can say
/// `axes = [1]`. Empty for other ops.
std::span<const std::string_view> input_ports(std::string_view type);

}  // namespace irscope::formats::onnx
