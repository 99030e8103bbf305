#pragma once

#include <string>
#include <string_view>

namespace irscope::formats::onnx {

/// The scope in a node's name: "model/attn" from "/model/attn/MatMul". What ONNX Runtime adds to the name
/// of a node that it fuses is left out, as in "/model/attn/MatMul/MatMulScaleFusion/".
std::string scope_from_name(std::string_view name, std::string_view op_type);

/// The scope in a value's name, if it is one that PyTorch's TorchScript exporter gives, such as
/// "/model/attn/MatMul_output_0". An optimiser's new nodes have bare names, but keep such values.
std::string scope_from_output(std::string_view name);

/// The scope in `pkg.torch.onnx.name_scopes`, a Python list of ever longer module names and then the node's
/// own: "model/layers.0" from "['', 'model', 'model.layers.0', 'add_3']", as the older exporter has it.
std::string scope_from_module_list(std::string_view list);

}  // namespace irscope::formats::onnx
