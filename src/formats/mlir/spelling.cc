#include "formats/mlir/spelling.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "formats/mlir/kinds.h"

namespace irscope::formats::mlir {
namespace {

/// Converts a small vector or matrix of integers to lists. Anything else is returned as it is.
ir::Attr as_lists(const ir::Attr& attr, ir::Builder& b) {
  const ir::Tensor* tensor = attr.as_tensor();
  if (tensor == nullptr || tensor->elements.empty() || tensor->elements[0].kind() == ir::Attr::Kind::Float)
    return attr;
  const std::span<const ir::Dim> dims = tensor->type->dims;
  const auto count = static_cast<uint64_t>(ir::element_count(tensor->type).value_or(0));
  if (dims.empty() || dims.size() > 2 || count == 0 || count > kSmallTensor) return attr;
  std::vector<ir::Attr> all(tensor->elements.begin(), tensor->elements.end());
  all.resize(count, tensor->elements[0]);
  if (dims.size() == 1) return b.list(all).named(attr.name());
  std::vector<ir::Attr> rows;
  for (size_t i = 0; i < count; i += dims[1].size)
    rows.push_back(b.list(ir::Attrs(all).subspan(i, dims[1].size)));
  return b.list(rows).named(attr.name());
}

ir::Attr predicate_name(const ir::Attr& attr, std::string_view type, ir::Builder& b) {
  const std::vector<std::string_view> names =
      split(type == "arith.cmpi" ? "eq ne slt sle sgt sge ult ule ugt uge"
                                 : "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
            ' ');
  const auto index = static_cast<size_t>(attr.as_int());
  if (attr.kind() != ir::Attr::Kind::Int || index >= names.size()) return attr;
  return ir::Attr::symbol(b.str(names[index])).named(attr.name());
}

std::string_view window_name(std::string_view word) {
  if (word == "stride") return "window_strides";
  if (word == "lhs_dilate") return "lhs_dilation";
  if (word == "rhs_dilate") return "rhs_dilation";
  if (word == "pad") return "padding";
  return word == "reverse" ? "window_reversal" : word;
}

/// Adds the bit counts of a format such as `e5m10`. Returns false if it is written otherwise.
bool add_float_format(std::string_view format, std::vector<ir::Attr>& attrs, ir::Builder& b) {
  const size_t m = format.find('m');
  if (!format.starts_with('e') || m == std::string_view::npos) return false;
  const std::optional<int64_t> exponent = parse_int(format.substr(1, m - 1));
  const std::optional<int64_t> mantissa = parse_int(format.substr(m + 1));
  if (!exponent || !mantissa) return false;
  attrs.push_back(ir::Attr::integer(*exponent).named(b.str("exponent_bits")));
  attrs.push_back(ir::Attr::integer(*mantissa).named(b.str("mantissa_bits")));
  return true;
}

std::vector<ir::Attr> respelled(const Draft& op, ir::Builder& builder) {
  std::vector<ir::Attr> attrs;
  attrs.reserve(op.attrs.size());
  const bool is_of_hlo = is_hlo(op.type);
  for (const ir::Attr& attr : op.attrs) {
    const std::string_view name = attr.name();
    if (is_of_hlo && attr.kind() == ir::Attr::Kind::Dict &&
        (name == "window" || name == "dot_dimension_numbers")) {
      for (const ir::Attr& field : attr.items())
        attrs.push_back(field.named(builder.str(window_name(field.name()))));
    } else if (name.starts_with("torch.onnx.") && op.type == "torch.operator") {
      const ir::Attr plain = attr.named(builder.str(name.substr(name.rfind('.') + 1)));
      attrs.push_back(plain.name() == "value" ? plain : as_lists(plain, builder));
    } else if (name == "predicate" && ir::is_among(op.type, "arith.cmpi arith.cmpf")) {
      attrs.push_back(predicate_name(attr, op.type, builder));
    } else if (!is_of_hlo || name != "format" || !add_float_format(attr.as_str(), attrs, builder)) {
      attrs.push_back(ir::is_among(name, "value values initial_value") ? attr : as_lists(attr, builder));
    }
  }
  const auto name_of = [](const ir::Attr& attr) { return attr.name().view(); };
  if (!std::ranges::is_sorted(attrs, {}, name_of)) std::ranges::stable_sort(attrs, {}, name_of);
  return attrs;
}

}  // namespace

Statement finished(Draft op, ir::Builder& builder, Terms& terms) {
  Arena& arena = terms.arena();
  return {op.type,
          op.offset,
          op.results,
          op.result_count,
          arena.copy<const ir::Type*>(op.result_types),
          arena.copy<ValueRef>(op.operands),
          arena.copy<std::string_view>(op.successors),
          builder.store<ir::Attr>(respelled(op, builder)),
          std::move(op.regions),
          op.location,
          op.is_unknown_form};
}

}  // namespace irscope::formats::mlir
