#pragma once

#include "codec/proto_text.h"
#include "formats/ge/defs.h"

namespace irscope::formats::ge {

/// ge_onnx flattens an op's fields, descriptors, tensors and nested lists into one list of attributes. This
/// undoes that, filling the stream, descriptors and attributes of `op` as ge_proto would have them.
/// `in` is the reader that gave the Bytes among `flat`.
void unflatten_attrs(ir::Builder& b, proto::TextReader& in, ir::Attrs flat, OpDef& op);

}  // namespace irscope::formats::ge
