#include "formats/onnx/node.h"

#include "base/text.h"
#include "formats/onnx/dialect.h"
#include "formats/onnx/dtype.h"
#include "formats/onnx/scope.h"
#include "formats/onnx/tensor.h"

namespace irscope::formats::onnx {
namespace {

std::string node_scope(const GraphRecord& graph, const NodeRecord& node) {
  if (const ir::Attr* modules = ir::find_attr(node.metadata, "pkg.torch.onnx.name_scopes")) {
    return scope_from_module_list(modules->as_str());
  }
  if (contains(node.name, "/")) return scope_from_name(node.name, node.type);
  return node.outputs.size > 0 ? scope_from_output(node.outputs.of(graph.node_outputs)[0]) : std::string();
}

/// Whether the attribute of a known op is a TensorProto.DataType.
bool is_dtype_number(const ir::Attr& attr) {
  return attr.kind() == ir::Attr::Kind::Int && attr.as_int() > 0 &&
         ir::is_among(attr.name(), "to dtype output_dtype output_datatype");
}

ir::Attrs node_attrs(ir::Builder& builder, const GraphRecord& graph, const NodeRecord& node, bool is_known,
                     int64_t opset) {
  const ir::Attrs written = node.attrs.of(graph.node_attrs);
  std::vector<ir::Attr> attrs(written.begin(), written.end());
  const auto add = [&](std::string_view name, ir::Attr value) {
    attrs.push_back(value.named(builder.str(name)));
  };
  for (ir::Attr& attr : attrs) {
    if (is_known && is_dtype_number(attr)) {
      attr = ir::Attr::symbol(builder.str(dtype_name(attr.as_int()))).named(attr.name());
    }
  }
  // The dialect knows the newest defaults only, so the one that has changed is spelled out.
  if (is_known && opset > 0 && opset < 13 && ir::is_among(node.type, "Softmax LogSoftmax Hardmax") &&
      ir::find_attr(attrs, "axis") == nullptr) {
    add("axis", ir::Attr::integer(1));
  }
  if (!node.domain.empty()) add("domain", ir::Attr::string(node.domain));
  if (!node.overload.empty()) add("overload", ir::Attr::string(node.overload));
  return builder.store<ir::Attr>(attrs);
}

void mark_constant(ir::Builder& builder, ir::Attrs attrs, ir::ValueId result) {
  builder[result].role = ir::ValueRole::Constant;
  for (const ir::Attr& attr : attrs) {
    if (const ir::Tensor* data = constant_from(builder, attr)) {
      builder[result].data = data;
      builder[result].type = data->type;
    }
  }
}

}  // namespace

ir::OpId add_node(ir::Builder& builder, const GraphRecord& graph, const NodeRecord& node,
                  const NodeContext& context) {
  if (node.type.empty() && node.is_whole) builder.warn(node.offset, "this node has no op_type");
  const ir::OpId id = builder.add_op(context.block, node.type.empty() ? "?" : node.type.view(), node.offset);
  const std::span<const ir::ValueId> results = builder.add_results(id, node.outputs.size);
  ir::Op& op = builder[id];
  op.is_syntax = false;  // It is in the file, even if its type starts with '$'.
  if (!is_known_domain(node.domain)) op.kind = ir::OpKind::Unknown;
  if (context.is_call) op.kind = ir::OpKind::Call;
  op.name = node.name;
  op.scope = builder.str(node_scope(graph, node));
  op.attrs = node_attrs(builder, graph, node, has_schema(op), context.opset);
  if (op.kind == ir::OpKind::Constant && !results.empty()) mark_constant(builder, op.attrs, results[0]);
  return id;
}

}  // namespace irscope::formats::onnx
