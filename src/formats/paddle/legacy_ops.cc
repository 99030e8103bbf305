#include "formats/paddle/legacy_ops.h"

#include <algorithm>

#include "base/text.h"
#include "formats/paddle/dialect.h"
#include "formats/paddle/numbers.h"

namespace irscope::formats::paddle {
namespace {

void sort_ports(std::vector<Port>& ports, std::span<const std::string_view> leading) {
  std::ranges::stable_sort(ports, {}, [&](const Port& port) {
    return std::pair(std::ranges::find(leading, port.name.view()) - leading.begin(), port.name.view());
  });
}

ir::Attr fill_value(const ir::Op& op) {
  // `value` is a float32, so Paddle writes the number again as text.
  if (const ir::Attr* text = find_attr(op.attrs, "str_value")) {
    if (const auto whole = parse_int(text->as_str())) return ir::Attr::integer(*whole);
    if (const auto real = parse_double(text->as_str())) return ir::Attr::real(*real);
  }
  for (const ir::Attr& attr : op.attrs) {
    if (attr.name() == "value" || (attr.name().view().ends_with("values") && !attr.items().empty()))
      return attr;
  }
  return {};
}

/// A variable is declared once, though its writes may differ in type. These ops say what theirs is.
const ir::Type* written_type(ir::Builder& builder, const ir::Op& op, const ir::Type* declared) {
  const bool is_constant = op.kind == ir::OpKind::Constant;
  const ir::Attr* dtype = find_attr(op.attrs, is_constant ? "dtype" : "out_dtype");
  if (dtype == nullptr || dtype->kind() != ir::Attr::Kind::Symbol) return declared;
  if (const ir::Attr* shape = find_attr(op.attrs, "shape"); is_constant && shape != nullptr) {
    std::vector<ir::Dim> dims;
    for (const ir::Attr& size : shape->items()) dims.push_back({std::max<int64_t>(size.as_int(), -1)});
    return builder.tensor_type(dtype->as_str(), dims);
  }
  ir::Type type = declared != nullptr && declared->kind == ir::Type::Kind::Tensor ? *declared : ir::Type();
  type.dtype = dtype->as_str();
  return builder.type(type);
}

}  // namespace

void normalize_op(ir::Builder& builder, OpDesc& op) {
  static const std::vector<std::string_view> kInputs = split(
      "Cond Condition X x Input input inputs Param Logits BBoxes q k v Start End Stop Step Y y Ids Index "
      "Filter W Grad Scale Bias Mean Variance",
      ' ');
  static const std::vector<std::string_view> kOutputs =
      split("Out out Output output outputs Y Hidden ParamOut Softmax Boxes RpnRois X@GRAD Input@GRAD", ' ');
  sort_ports(op.inputs, kInputs);
  sort_ports(op.outputs, kOutputs);
  // These list their variables in the order of a Python set.
  if (ir::is_among(op.type, "while conditional_block conditional_block_infer")) {
    for (std::vector<Port>* ports : {&op.inputs, &op.outputs}) {
      for (Port& port : *ports) std::ranges::sort(port.vars, {}, &Str::view);
    }
  }
  std::ranges::sort(op.attrs, {}, [](const ir::Attr& attr) { return attr.name().view(); });
  for (ir::Attr& attr : op.attrs) {
    const bool is_dtype = attr.kind() == ir::Attr::Kind::Int && attr.as_int() >= 0 &&
                          attr.as_int() <= var_type::names().back().number &&
                          ir::is_among(attr.name(), "dtype in_dtype out_dtype");
    if (!is_dtype) continue;
    attr = ir::Attr::symbol(builder.str(var_type::text(static_cast<int>(attr.as_int())))).named(attr.name());
  }
}

void describe_op(ir::Builder& builder, ir::OpId id) {
  ir::Op& op = builder[id];
  for (const std::string_view name : {"struct_name", "op_namescope"}) {
    const ir::Attr* path = find_attr(op.attrs, name);
    if (path != nullptr && op.scope.empty()) op.scope = builder.str(scope_path(path->as_str()));
  }
  if (op.kind == ir::OpKind::Output && !op.operands.empty() && op.operands[0].value) {
    op.name = builder[op.operands[0].value].name;
  }
  if (op.results.size() != 1) return;
  ir::Value& result = builder[op.results[0]];
  if (op.kind == ir::OpKind::Input) {
    op.name = result.name;
    result.role = ir::ValueRole::Input;
  }
  if (op.type == "cast") result.type = written_type(builder, op, result.type);
  if (op.kind != ir::OpKind::Constant) return;
  // The shape or the value may come from another op.
  if (std::ranges::any_of(op.operands, [](const ir::Operand& operand) { return bool{operand.value}; })) {
    op.kind = ir::OpKind::Generate;
    return;
  }
  result.role = ir::ValueRole::Constant;
  result.type = written_type(builder, op, result.type);
  result.data = constant_contents(builder, fill_value(op), result.type);
}

}  // namespace irscope::formats::paddle
