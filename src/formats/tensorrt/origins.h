#pragma once

#include <string>
#include <vector>

namespace irscope::formats::tensorrt {

/// Returns the names of the ONNX nodes and weights that a layer was made from. Newer releases list them in
/// the layer's metadata, and all join them into its name: "conv.weight + Conv_12 + PWN(Clip_16)".
std::vector<std::string> origins_of(std::string_view name, std::string_view metadata);

}  // namespace irscope::formats::tensorrt
