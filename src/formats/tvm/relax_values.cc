#include "formats/tvm/relax_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "formats/tvm/relax_terms.h"
#include "formats/tvm/tir.h"

namespace irscope::formats::tvm {
namespace {

constexpr ir::Words kLiteralMakers = "const shape str dtype prim_value ExternFunc";
constexpr ir::Words kTypeKeywords = "out_sinfo out_ty sinfo_args ty_args";
/// These take their function's arguments one by one, where the other ops that run one take a tuple.
constexpr ir::Words kSpreadCalls = "call_packed call_pure_packed call_inplace_packed";

bool runs_function(std::string_view op) { return op.starts_with("call_") || contains(op, ".call_"); }

}  // namespace

const Term* RelaxValues::find(std::string_view name) const {
  for (size_t i = scopes_.size(); i-- > 0;) {
    if (const auto found = scopes_[i].find(name); found != scopes_[i].end()) return &found->second;
  }
  return nullptr;
}

/// The global that `expr` names, so that `cls.f` gives `f`. Empty for anything else.
std::string_view RelaxValues::global_name(const Expr& expr) const {
  const size_t dot = expr.text.find('.');
  if (expr.kind != Expr::Kind::Name || dot == std::string_view::npos) return "";
  return globals_.module_names.contains(expr.text.substr(0, dot)) ? expr.text.substr(dot + 1) : "";
}

bool RelaxValues::mentions_variable(const Expr& expr) const {
  return std::ranges::any_of(python_syntax::variables_in(expr.text),
                             [&](std::string_view name) { return find(name) != nullptr; });
}

bool RelaxValues::is_literal(const Expr& expr) const {
  switch (expr.kind) {
    case Expr::Kind::Name:
      return find(expr.text) == nullptr &&
             (ir::is_among(expr.text, "None True False") || globals_.symbols.contains(expr.text));
    case Expr::Kind::Call:
      return (ir::is_among(relax_name(expr.callee()), kLiteralMakers) || expr.callee().starts_with("T.") ||
              expr.callee() == "float") &&
             !mentions_variable(expr);
    case Expr::Kind::Tuple:
    case Expr::Kind::List:
      // A tuple of tensors stays one, even if they are constant.
      return !expr.items.empty() && std::ranges::all_of(expr.items, [&](const Expr& item) {
        return relax_name(item.callee()) != "const" && is_literal(item);
      });
    case Expr::Kind::Index:
      return false;
    default:
      return !mentions_variable(expr);
  }
}

Term RelaxValues::term(const Expr& expr) {
  if (is_literal(expr)) return {relax_literal(b_, expr)};
  if (expr.kind == Expr::Kind::Name) return named(expr);
  if (expr.kind == Expr::Kind::Index) return {indexed(expr)};
  const std::string_view head = relax_name(expr.callee());
  if (expr.is_sequence() || head == "tuple") {
    std::vector<ir::ValueId> elements;
    for (const Expr& item : expr.is_sequence() ? std::span(expr.items) : expr.arguments())
      elements.push_back(value(item));
    return {graph_.tuple(elements, offset_of(expr))};
  }
  const bool is_call = expr.kind == Expr::Kind::Call && !ir::is_among(head, kLiteralMakers) &&
                       !expr.callee().starts_with("T.");
  return {is_call ? call(expr) : computed(expr)};
}

Term RelaxValues::named(const Expr& expr) {
  if (const Term* known = find(expr.text)) return *known;
  const std::string_view global = global_name(expr);
  if (const auto found = globals_.functions.find(global); found != globals_.functions.end())
    return {.function = found->second};
  if (globals_.kernels.contains(global)) return {b_.add_free_value(ir::ValueRole::Constant, global)};
  b_.warn(offset_of(expr), fmt::format("{} is not defined", printable(expr.text)));
  const Term missing{b_.add_free_value(ir::ValueRole::Missing, expr.text)};
  return scopes_.front()[expr.text] = missing;
}

ir::ValueId RelaxValues::indexed(const Expr& expr) {
  const Expr& base = expr.items[0];
  const std::optional<int64_t> index = parse_int(expr.items[1].text);
  if (!index || *index < 0) return computed(expr);
  if (base.kind != Expr::Kind::Index || base.items[0].text != "metadata" ||
      base.items[1].kind != Expr::Kind::String) {
    return graph_.result(graph_.project(value(base), *index, offset_of(expr)));
  }
  const std::string key = base.items[1].string_value();
  if (!contains(key, "Const")) return b_.add_free_value(ir::ValueRole::Constant, expr.text);
  ir::ValueId& constant = globals_.constants[{key, *index}];
  if (!constant) constant = b_.add_free_value(ir::ValueRole::Weight, fmt::format("metadata[{}]", *index));
  return constant;
}

/// Makes an `$expr` op for arithmetic on variables, such as a shape that is made of scalar parameters.
ir::ValueId RelaxValues::computed(const Expr& expr) {
  std::vector<ir::ValueId> operands;
  for (std::string_view name : python_syntax::variables_in(expr.text)) {
    if (const Term* known = find(name)) operands.push_back(graph_.use(*known, offset_of(expr)));
  }
  const ir::Attr text = ir::Attr::symbol(b_.str(expr.text)).named(b_.str("text"));
  return graph_.result(graph_.add("$expr", offset_of(expr), operands, {&text, 1}));
}

/// Makes the kernel or packed function that `expr` names the draft's target. Returns false if it names
/// neither.
bool RelaxValues::take_target(const Expr& expr, Draft& draft) {
  const Expr* name = relax_name(expr.callee()) == "ExternFunc" ? expr.argument("", 0) : &expr;
  const auto kernel = globals_.kernels.find(global_name(expr));
  if (kernel != globals_.kernels.end()) {
    draft.target = b_.str(kernel->first);
  } else if (name != nullptr && name->kind == Expr::Kind::String) {
    draft.target = b_.str(name->string_value());
  } else {
    return false;
  }
  draft.attrs.push_back(ir::Attr::string(draft.target).named(b_.str("func")));
  if (draft.target == "vm.builtin.alloc_shape_heap") draft.kind = ir::OpKind::Effect;
  if (kernel == globals_.kernels.end()) return true;
  kernel->second.is_used = true;
  draft.attrs.push_back(ir::Attr::string(kernel->second.text).named(b_.str("tir")));
  if (!kernel->second.kind) kernel->second.kind = kind_of_tir(kernel->second.text);
  draft.kind = *kernel->second.kind;
  return true;
}

void RelaxValues::take_argument(const Expr& argument, Draft& draft) {
  if (ir::is_among(argument.key, kTypeKeywords) || (argument.key.empty() && is_relax_type(argument))) {
    const bool is_single = argument.is_sequence() && argument.items.size() == 1;
    draft.type = relax_type(b_, is_single ? argument.items[0] : argument);
    draft.attrs.push_back(ir::Attr::symbol(b_.str(argument.text))
                              .named(b_.str(argument.key.empty() ? "out_ty" : argument.key)));
  } else if (argument.key.empty() || (!argument.text.starts_with("lambda") && mentions_variable(argument))) {
    draft.operands.push_back({.value = value(argument), .port = b_.str(argument.key)});
  } else {
    draft.attrs.push_back(relax_attr(b_, argument));
  }
}

ir::ValueId RelaxValues::add_op(std::string_view type, const Expr& call, const Draft& draft) {
  const ir::OpId op = graph_.add(type, offset_of(call), {}, draft.attrs);
  b_[op].operands = b_.store<ir::Operand>(draft.operands);
  b_[op].name = draft.target;
  if (draft.kind != ir::OpKind::Call) b_[op].kind = draft.kind;
  graph_.set_type(graph_.result(op), draft.type);
  if (ir::is_among(type, "call_kernel relax.call_packed relax.vm.call_tir_dyn")) note_writes(op);
  return graph_.result(op);
}

/// After lowering, a kernel returns nothing and fills tensors that were allocated for it. The op's results
/// stand for those tensors from here on, so that later readers depend on the op.
void RelaxValues::note_writes(ir::OpId op) {
  bool is_first = true;
  for (const ir::Operand& operand : b_[op].operands) {
    const ir::OpId producer = b_[operand.value].op;
    if (!producer || !b_[producer].type.view().ends_with(".alloc_tensor")) continue;
    const ir::ValueId contents = is_first ? graph_.result(op) : b_.add_results(op, 1).back();
    is_first = false;
    b_[contents].type = b_[operand.value].type;
    graph_.overwrite(operand.value, contents);
  }
  if (is_first) b_[op].kind = ir::OpKind::Effect;  // A check, or a write that cannot be seen from here.
}

ir::ValueId RelaxValues::call(const Expr& expr) {
  const std::string_view op = relax_name(expr.callee());
  std::span<const Expr> arguments = expr.arguments();
  Draft draft;
  if (op == "emit" && !arguments.empty()) return value(arguments[0]);
  if (runs_function(op) && !arguments.empty() && take_target(arguments[0], draft)) {
    arguments = arguments.subspan(1);
    if (!ir::is_among(op, kSpreadCalls) && !arguments.empty() && arguments[0].is_sequence() &&
        !is_relax_type(arguments[0])) {
      for (const Expr& item : arguments[0].items) take_argument(item, draft);
      arguments = arguments.subspan(1);
    }
  }
  const bool is_kernel = op.empty() && take_target(expr.items[0], draft);
  for (const Expr& argument : arguments) take_argument(argument, draft);
  if (is_kernel) return add_op("call_kernel", expr, draft);
  if (!op.empty())
    return add_op(op == "match_cast" ? "$match_cast" : fmt::format("relax.{}", op), expr, draft);
  std::vector<ir::ValueId> operands;
  operands.reserve(draft.operands.size());
  for (const ir::Operand& operand : draft.operands) operands.push_back(operand.value);
  const ir::ValueId result =
      graph_.result(graph_.call(term(expr.items[0]), offset_of(expr), operands, draft.attrs));
  graph_.set_type(result, draft.type);
  return result;
}

}  // namespace irscope::formats::tvm
