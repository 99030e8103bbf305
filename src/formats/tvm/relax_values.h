#pragma once

#include <unordered_map>
#include <unordered_set>

#include "formats/tvm/graph.h"
#include "formats/tvm/metadata.h"
#include "formats/tvm/relax_script.h"

namespace irscope::formats::tvm {

/// A global that has no Relax body: a TIR function, or the name of an external one.
struct RelaxKernel {
  Str text;
  size_t offset = 0;
  bool is_used = false;
  std::optional<ir::OpKind> kind;  ///< It is worked out on first use.
};

/// What all the functions of a module can refer to.
struct RelaxGlobals {
  std::unordered_set<std::string_view> module_names = {"cls"};
  std::unordered_map<std::string_view, ir::FunctionId> functions;
  std::map<std::string_view, RelaxKernel> kernels;
  std::unordered_set<std::string_view> symbols;  ///< The symbolic dims.
  ScriptConstants constants;
};

/// Turns Relax's expressions into ops and values, and keeps the variables of one global function.
class RelaxValues {
 public:
  RelaxValues(Graph& graph, RelaxGlobals& globals) : graph_(graph), b_(graph.builder()), globals_(globals) {}

  void enter_scope() { scopes_.emplace_back(); }
  void leave_scope() { scopes_.pop_back(); }
  void bind(std::string_view name, Term term) { scopes_.back()[name] = term; }

  Term term(const Expr& expr);
  ir::ValueId value(const Expr& expr) { return graph_.use(term(expr), offset_of(expr)); }

 private:
  /// An op that is being put together.
  struct Draft {
    std::vector<ir::Operand> operands;
    std::vector<ir::Attr> attrs;
    const ir::Type* type = nullptr;
    Str target;                          // The kernel or the packed function that it runs.
    ir::OpKind kind = ir::OpKind::Call;  // What that kernel does.
  };

  size_t offset_of(const Expr& expr) const { return expr.text.data() - b_.source().bytes().data(); }
  const Term* find(std::string_view name) const;
  std::string_view global_name(const Expr& expr) const;
  bool is_literal(const Expr& expr) const;
  bool mentions_variable(const Expr& expr) const;
  Term named(const Expr& expr);
  ir::ValueId indexed(const Expr& expr);
  ir::ValueId computed(const Expr& expr);
  ir::ValueId call(const Expr& expr);
  bool take_target(const Expr& expr, Draft& draft);
  void take_argument(const Expr& argument, Draft& draft);
  ir::ValueId add_op(std::string_view type, const Expr& call, const Draft& draft);
  void note_writes(ir::OpId op);

  Graph& graph_;
  ir::Builder& b_;
  RelaxGlobals& globals_;
  std::vector<std::unordered_map<std::string_view, Term>> scopes_;
};

}  // namespace irscope::formats::tvm
