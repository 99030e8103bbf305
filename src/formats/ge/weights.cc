#include "formats/ge/weights.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/ge/ops.h"
#include "formats/onnx/external.h"
#include "ir/elements.h"

namespace irscope::formats::ge {
namespace {

/// The op's `value`, if that is a tensor without contents.
ir::Attr* empty_value(const OpDef& op) {
  const auto value =
      std::ranges::find_if(op.attrs, [](const ir::Attr& attr) { return attr.name() == "value"; });
  if (value == op.attrs.end() || value->as_tensor() == nullptr) return nullptr;
  return value->as_tensor()->bytes.empty() ? &*value : nullptr;
}

ir::Payload load_weight_file(const ir::Tensor& tensor, const Source& source) {
  const std::shared_ptr<const Source> file = onnx::open_external(source, tensor.location.string());
  return {file, file->bytes()};
}

}  // namespace

void bind_stored_weights(ir::Builder& b, const ModelDef& model, const GraphDef& graph,
                         std::string_view weights) {
  std::vector<const OpDef*> outside;
  for (const OpDef& op : graph.ops) {
    ir::Attr* value = op.type == "Const" ? empty_value(op) : nullptr;
    if (value == nullptr || ir::find_attr(op.attrs, "location") != nullptr) continue;
    const auto extent = model.extents.find(value->as_tensor());
    if (extent == model.extents.end()) continue;
    ir::Tensor tensor = *value->as_tensor();
    const auto start = static_cast<uint64_t>(extent->second.offset);
    const auto size = static_cast<uint64_t>(extent->second.size);
    if (start == 0 || size == 0) continue;  // GE stores nothing at offset 0.
    if (start > weights.size() || size > weights.size() - start) {
      outside.push_back(&op);
      continue;
    }
    tensor.bytes = weights.substr(start, size);
    const std::vector<ir::Attr> elements = ir::decode_small(tensor.type, tensor.bytes);
    tensor.elements = elements;
    *value = ir::Attr::tensor(b.tensor(tensor)).named(value->name());
  }
  if (outside.empty()) return;
  b.warn(
      outside[0]->offset,
      fmt::format("the contents of {}{} lie outside the {} bytes of weights that the file has for the graph",
                  in_quotes(outside[0]->name),
                  outside.size() > 1 ? fmt::format(" and {} more", outside.size() - 1) : "", weights.size()));
}

void bind_external_weights(ir::Builder& b, const ModelDef& model) {
  std::vector<onnx::ExternalUse> uses;
  for (const GraphDef& graph : model.graphs) {
    for (const OpDef& op : graph.ops) {
      ir::Attr* value = op.type == "Const" || op.type == "Constant" ? empty_value(op) : nullptr;
      const ir::Attr* location = value != nullptr ? ir::find_attr(op.attrs, "location") : nullptr;
      if (location == nullptr || location->as_str().empty()) continue;
      const ir::Tensor tensor = {.type = value->as_tensor()->type,
                                 .bytes = onnx::external_bytes(b, location->as_str(), uses),
                                 .location = location->as_str(),
                                 .load = load_weight_file};
      *value = ir::Attr::tensor(b.tensor(tensor)).named(value->name());
      const ir::Attr* length = ir::find_attr(op.attrs, "length");
      uses.push_back({tensor.location, static_cast<uint64_t>(length != nullptr ? length->as_int() : 0),
                      op.offset, tensor.bytes});
    }
  }
  onnx::check_external_files(b, uses);
}

}  // namespace irscope::formats::ge
