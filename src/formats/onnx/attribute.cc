#include "formats/onnx/attribute.h"

namespace irscope::formats::onnx {
namespace {

ir::Attr attribute_value(ir::Builder& builder, const AttributeFields& fields) {
  namespace t = schema::attribute_type;
  if (!fields.reference.empty()) return ir::Attr::symbol(builder.str("@" + fields.reference.string()));
  const auto is_set = [](const ir::Attr& attr) { return attr.kind() != ir::Attr::Kind::None; };
  const int type = fields.type;
  if (type > 0 && type < std::ssize(fields.singles) && is_set(fields.singles[type])) {
    return fields.singles[type];
  }
  const bool is_list =
      (type >= t::kFloats && type <= t::kGraphs) || type == t::kSparseTensors || type == t::kTypeProtos;
  if (is_list || !fields.items.empty()) return builder.list(fields.items);
  for (const ir::Attr& single : fields.singles) {
    if (is_set(single)) return single;
  }
  if (type == t::kFloat) return ir::Attr::real(0);
  if (type == t::kInt) return ir::Attr::integer(0);
  return type == t::kString ? ir::Attr::string({}) : ir::Attr();
}

}  // namespace

ir::Attr make_attribute(ir::Builder& builder, const AttributeFields& fields) {
  return attribute_value(builder, fields).named(fields.name);
}

}  // namespace irscope::formats::onnx
