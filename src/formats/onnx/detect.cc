#include "formats/onnx/detect.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "codec/proto_text.h"
#include "codec/proto_wire.h"
#include "formats/onnx/schema.h"

namespace irscope::formats::onnx {
namespace {

/// What the first fields of a file have in common with a ModelProto.
struct Traits {
  bool has_version = false;
  bool has_producer = false;
  bool has_opset = false;
  bool has_graph = false;
  bool has_node = false;
};

bool is_plain_text(std::string_view text) {
  return !text.empty() && text.size() < 1000 &&
         std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
}

/// Looks at a graph as far as the first node that has a type and names a value.
bool finds_node(proto::WireReader& in) {
  namespace f = schema::node;
  in.enter();
  while (const int part = in.next(schema::graph::kNames)) {
    if (part != schema::graph::kNode) continue;
    bool has_type = false;
    bool has_value = false;
    in.enter();
    while (const int field = in.next(f::kNames)) {
      if (field == f::kOpType) has_type = is_plain_text(in.string());
      if (field == f::kInput || field == f::kOutput) has_value = has_value || !in.string().empty();
      if (has_type && has_value) return true;
    }
  }
  return false;
}

bool is_opset(proto::WireReader& in) {
  bool has_version = false;
  in.enter();
  while (const int field = in.next(schema::opset::kNames)) {
    if (field == schema::opset::kVersion) has_version = in.integer() > 0;
  }
  return has_version;
}

void gather_traits(proto::WireReader& in, Traits& traits) {
  namespace f = schema::model;
  constexpr int kMostFields = 100000;  // Functions and metadata may come first, but other data is unbounded.
  for (int count = 0; count < kMostFields && !traits.has_node; ++count) {
    const int field = in.next(f::kNames);
    if (field == 0) return;
    if (field == f::kIrVersion) {
      const int64_t version = in.integer();
      traits.has_version = version > 0 && version < 64;
    }
    if (field == f::kProducerName) traits.has_producer = is_plain_text(in.string());
    if (field == f::kOpsetImport) traits.has_opset = is_opset(in);
    if (field == f::kGraph) {
      traits.has_graph = true;
      traits.has_node = finds_node(in);
    }
  }
}

}  // namespace

Confidence detect_text(const Source& source) {
  const std::string_view head = source.bytes().substr(0, size_t{1} << 16);
  try {
    const int first = source.is_text() ? proto::TextReader(head).next(schema::model::kNames) : 0;
    const bool has_node = contains(head, "op_type:") && contains(head, "node");
    return first == schema::model::kIrVersion || (first != 0 && has_node) ? Confidence::Maybe
                                                                          : Confidence::No;
  } catch (const ParseError&) {
    return Confidence::No;
  }
}

Confidence detect_binary(const Source& source) {
  proto::WireReader in(source.lazy_bytes());
  Traits traits;
  bool is_cut = false;
  try {
    gather_traits(in, traits);
  } catch (const ParseError&) {
    is_cut = in.is_cut();
  }
  if (traits.has_node) return Confidence::Yes;
  const bool is_start = traits.has_producer || traits.has_opset || (traits.has_graph && is_cut);
  return traits.has_version && is_start ? Confidence::Maybe : Confidence::No;
}

}  // namespace irscope::formats::onnx
