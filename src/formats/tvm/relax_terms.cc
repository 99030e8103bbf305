#include "formats/tvm/relax_terms.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace irscope::formats::tvm {
namespace {

/// What is inside the wrappers that only give a scalar its type: `R.prim_value(T.int64(3))`.
const Expr& unwrapped(const Expr& expr) {
  const std::string_view callee = expr.callee();
  const bool is_wrapper = ir::is_among(relax_name(callee), "prim_value str dtype") || callee == "T.bool" ||
                          callee.starts_with("T.int") || callee.starts_with("T.uint") ||
                          callee.starts_with("T.float") || callee.starts_with("T.bfloat");
  return is_wrapper && expr.arguments().size() == 1 ? unwrapped(expr.arguments()[0]) : expr;
}

ir::Dim dim_of(ir::Builder& builder, const Expr& given) {
  const Expr& dim = unwrapped(given);
  if (const std::optional<int64_t> size = parse_int(dim.text)) return {std::max<int64_t>(*size, -1)};
  return {.symbol = builder.str(dim.kind == Expr::Kind::String ? dim.string_value() : std::string(dim.text))};
}

const ir::Type* tensor_type_of(ir::Builder& builder, const Expr& expr) {
  constexpr int64_t kMostDims = 64;
  const Expr* shape = expr.argument("shape", 0);
  const Expr* dtype = expr.argument("dtype", 1);
  if (shape != nullptr && shape->kind == Expr::Kind::String && dtype == nullptr) dtype = shape;
  if (shape != nullptr && relax_name(shape->callee()) == "shape") shape = shape->argument("", 0);
  ir::Type type{.dtype = builder.str(dtype != nullptr ? dtype->string_value() : "")};
  std::vector<ir::Dim> dims;
  if (shape != nullptr && shape->is_sequence()) {
    type.ranked = true;
    for (const Expr& dim : shape->items) dims.push_back(dim_of(builder, dim));
  } else if (const Expr* ndim = expr.argument("ndim")) {
    const int64_t rank = parse_int(ndim->text).value_or(-1);
    type.ranked = rank >= 0 && rank <= kMostDims;
    dims.resize(type.ranked ? rank : 0);
  }
  type.dims = dims;
  return builder.type(type);
}

const ir::Type* tuple_type_of(ir::Builder& builder, std::span<const Expr> items) {
  std::vector<const ir::Type*> elements;
  for (const Expr& item : items) elements.push_back(relax_type(builder, item));
  return builder.tuple_type(elements);
}

std::string_view head_of(const Expr& expr) {
  return relax_name(expr.kind == Expr::Kind::Name ? expr.text : expr.callee());
}

/// Reads an infinity or a NaN, which TVM prints as `inf`, `float("inf")` or `T.float64("inf")`.
std::optional<double> not_finite(const Expr& expr) {
  const std::string_view callee = expr.callee();
  const Expr* only = expr.arguments().size() == 1 ? expr.arguments().data() : nullptr;
  if (only != nullptr && relax_name(callee) == "prim_value") return not_finite(*only);
  const bool is_float = only != nullptr && (callee == "float" || callee.starts_with("T.float") ||
                                            callee.starts_with("T.bfloat"));
  const Expr& number = is_float ? *only : expr;
  const std::string word =
      is_float && number.kind == Expr::Kind::String ? number.string_value() : std::string(number.text);
  return ir::is_among(word, "inf -inf nan") ? parse_double(word) : std::nullopt;
}

ir::Attr unnamed_attr(ir::Builder& builder, const Expr& given) {
  if (const std::optional<double> number = not_finite(given)) return ir::Attr::real(*number);
  const Expr& expr = unwrapped(given);
  std::vector<ir::Attr> items;
  if (expr.is_sequence()) {
    for (const Expr& item : expr.items) items.push_back(unnamed_attr(builder, item));
    return builder.list(items);
  }
  if (expr.kind == Expr::Kind::Dict) {
    for (const Expr& item : expr.items)
      items.push_back(unnamed_attr(builder, item).named(builder.str(scan::unescaped(item.key))));
    return builder.dict(items);
  }
  if (expr.kind == Expr::Kind::String) return ir::Attr::string(builder.str(expr.string_value()));
  if (expr.text == "None") return {};
  if (expr.text == "True" || expr.text == "False") return ir::Attr::boolean(expr.text == "True");
  if (expr.kind == Expr::Kind::Number) {
    if (const std::optional<int64_t> number = parse_int(expr.text)) return ir::Attr::integer(*number);
    if (const std::optional<double> number = parse_double(expr.text)) return ir::Attr::real(*number);
  }
  return ir::Attr::symbol(builder.str(expr.text));
}

/// The dtype that a scalar has if nothing says otherwise.
std::string_view natural_dtype(const ir::Attr& scalar) {
  switch (scalar.kind()) {
    case ir::Attr::Kind::Bool:
      return "bool";
    case ir::Attr::Kind::Float:
      return "float64";
    case ir::Attr::Kind::String:
      return "string";
    default:
      return "int64";
  }
}

/// Converts the first argument of `R.const`, where an infinity or a NaN may also be a plain string.
ir::Attr const_contents(ir::Builder& builder, const Expr& given) {
  const ir::Attr attr = unnamed_attr(builder, given);
  const std::optional<double> number = parse_double(attr.as_str());
  return number ? ir::Attr::real(*number) : attr;
}

}  // namespace

std::string_view relax_name(std::string_view name) {
  return name.starts_with("R.") || name.starts_with("relax.") ? name.substr(name.find('.') + 1) : "";
}

bool is_relax_type(const Expr& expr) {
  if (expr.is_sequence()) return !expr.items.empty() && is_relax_type(expr.items[0]);
  return ir::is_among(head_of(expr), "Tensor DTensor Tuple Shape Prim Object Any Callable");
}

const ir::Type* relax_type(ir::Builder& builder, const Expr& expr) {
  if (expr.is_sequence()) return tuple_type_of(builder, expr.items);
  const std::string_view head = head_of(expr);
  if (head == "Tuple") return tuple_type_of(builder, expr.arguments());
  return head == "Tensor" || head == "DTensor" ? tensor_type_of(builder, expr)
                                               : builder.opaque_type(expr.text);
}

ir::Attr relax_attr(ir::Builder& builder, const Expr& expr) {
  return unnamed_attr(builder, expr).named(builder.str(expr.key));
}

ir::ValueId relax_literal(ir::Builder& builder, const Expr& expr) {
  const std::string_view head = relax_name(expr.callee());
  const Expr* inner = head == "const" || head == "shape" ? expr.argument("value", 0) : nullptr;
  const ir::Attr contents = inner != nullptr ? const_contents(builder, *inner) : unnamed_attr(builder, expr);
  const bool is_list = contents.kind() == ir::Attr::Kind::List;
  const ir::Attrs elements = is_list ? contents.items() : ir::Attrs(&contents, 1);
  const auto is_plain = [](const ir::Attr& element) {
    return element.is_number() || element.kind() == ir::Attr::Kind::String;
  };
  if (elements.size() > kSmallTensor || !std::ranges::all_of(elements, is_plain)) {
    return builder.add_free_value(ir::ValueRole::Constant,
                                  head == "shape" && inner != nullptr ? inner->text : unwrapped(expr).text);
  }
  const Expr* given = head == "const" ? expr.argument("dtype", 1) : nullptr;
  const ir::Attr first = elements.empty() ? ir::Attr() : elements[0];
  const std::string dtype = given != nullptr ? given->string_value() : std::string(natural_dtype(first));
  const ir::Dim length{std::ssize(elements)};
  const ir::ValueId value = builder.add_free_value(ir::ValueRole::Constant);
  builder[value].type = builder.tensor_type(dtype, {&length, is_list ? 1U : 0U});
  builder[value].data = builder.tensor({.type = builder[value].type, .elements = elements});
  return value;
}

}  // namespace irscope::formats::tvm
