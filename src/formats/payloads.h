#pragma once

// Implementations of Tensor::load that several formats share.

#include "codec/proto_text.h"
#include "ir/attr.h"

namespace irscope::formats {

inline ir::Payload load_plain(const ir::Tensor& tensor, const Source& /*source*/) {
  return {nullptr, platform::page_in(tensor.bytes)};
}

/// Decodes contents that are a quoted string in protobuf's text format.
inline ir::Payload load_escaped(const ir::Tensor& tensor, const Source& source) {
  return ir::Payload::of(std::string(proto::TextReader(source.bytes()).decode(tensor.bytes)));
}

}  // namespace irscope::formats
