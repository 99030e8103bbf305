#pragma once

#include "formats/format.h"

namespace irscope::formats::ge {

/// ge_proto_<n>_[aclop_][graph_<id>_]<stage>.txt
std::optional<DumpName> decode_proto_name(std::string_view file_name);

/// ge_onnx_<n>_[aclop_][graph_<id>_]<stage>.pbtxt
std::optional<DumpName> decode_onnx_name(std::string_view file_name);

/// ge_readable_<n>_[aclop_][graph_<id>_]<stage>.txt
std::optional<DumpName> decode_readable_name(std::string_view file_name);

}  // namespace irscope::formats::ge
