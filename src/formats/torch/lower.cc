#include "formats/torch/lower.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "formats/torch/annotations.h"
#include "formats/torch/flows.h"
#include "formats/torch/op_types.h"
#include "formats/torch/paths.h"
#include "formats/torch/usage.h"
#include "formats/torch/values.h"

namespace irscope::formats::torch {
namespace {

/// An op has at most this many unused results, so that a large index in the file cannot size an array.
constexpr size_t kMostUnusedResults = 16;

/// How a graph is used, and whether it has been built yet.
struct Submodule {
  size_t parameters = 0;
  size_t references = 0;
  ir::FunctionId function;
  bool is_built = false;
};

struct Lowering {
  const Program& program;
  ir::Builder& builder;
  size_t result_budget;  // Each call repeats its body's, so their number needs a bound.
  std::vector<Submodule> submodules;
  std::vector<size_t> unbuilt_functions;

  /// Returns the graph's function. Its body is built later, from a worklist, so that calls do not recurse.
  ir::FunctionId function_for(size_t graph) {
    ir::FunctionId& function = submodules[graph].function;
    if (!function) {
      function = builder.add_function(program.graphs[graph].name);
      unbuilt_functions.push_back(graph);
    }
    return function;
  }
};

/// How many values a submodule yields.
size_t yield_count(const FxGraph& graph) {
  return graph.output() != nullptr && graph.output()->is_sequence() ? graph.output()->items.size() : 1;
}

/// The argument that the op overwrites; null if there is none.
const Expr* overwritten_by(const FxNode& node, std::string_view type) {
  for (const Expr& argument : node.arguments) {
    if (argument.key == "out" && kind_of_type(type) != ir::OpKind::Unknown) return &argument;
    if (argument.key == "inplace" && argument.text == "True") return node.arguments.data();
  }
  return is_in_place(type) && !node.arguments.empty() ? node.arguments.data() : nullptr;
}

/// Builds one graph in one block.
class BlockBuilder {
 public:
  BlockBuilder(Lowering& lowering, size_t graph, ir::BlockId block, size_t depth)
      : lowering_(lowering),
        b_(lowering.builder),
        graph_(lowering.program.graphs[graph]),
        block_(block),
        depth_(depth),
        usages_(usages_in(graph_)),
        values_(b_, block, graph_) {
    lowering.submodules[graph].is_built = true;
  }

  void build() {
    for (const FxNode& node : graph_.nodes) {
      const std::optional<size_t> body = submodule_at(node);
      if (body)
        lowering_.submodules[*body].references +=
            node.kind == FxNode::Kind::Module ? 1 : usages_[node.name].whole;
    }
    for (const FxNode& node : graph_.nodes) add_node(node);
    values_.finish();
  }

  bool has_stacks() const { return has_stacks_; }

 private:
  bool is_main() const { return block_ == ir::Builder::main_block(); }

  std::optional<size_t> submodule_at(const FxNode& node) const {
    if (node.kind != FxNode::Kind::GetAttr && node.kind != FxNode::Kind::Module) return std::nullopt;
    const auto found = graph_.submodules.find(node.target);
    return found == graph_.submodules.end() ? std::nullopt : std::optional(found->second);
  }

  void add_node(const FxNode& node) {
    if (node.kind == FxNode::Kind::Placeholder) {
      add_placeholder(node);
    } else if (node.kind == FxNode::Kind::GetAttr) {
      values_.bind_attribute(node);
    } else if (node.kind == FxNode::Kind::Output) {
      add_yields(node.arguments[0], true);
    } else if (node.kind == FxNode::Kind::Sequence) {
      values_.bind(node.name, {values_.value(node.arguments[0])});
    } else if (!add_getitem(node)) {
      add_call(node);
    }
  }

  void add_placeholder(const FxNode& node) {
    const ir::ValueId value = b_.add_argument(block_);
    b_[value].name = b_.str(node.name);
    const auto& loaded = lowering_.program.input_types;
    const auto found = is_main() ? loaded.find(node.name) : loaded.end();
    annotate(b_, value, found != loaded.end() ? found->second : node.annotation);
    values_.bind(node.name, {value});
  }

  /// The main graph yields every leaf of its nested output. A submodule yields the top-level items, which its
  /// caller indexes.
  void add_yields(const Expr& expr, bool is_top) {
    if (is_main() ? expr.is_sequence() || expr.kind == Expr::Kind::Dict : is_top && expr.is_sequence()) {
      for (const Expr& item : expr.items) add_yields(item, false);
      return;
    }
    const ir::ValueId value = values_.value(expr);
    b_[block_].yields.push_back(value);
  }

  /// Binds a node that takes an element of a tuple. Returns false for any other node.
  bool add_getitem(const FxNode& node) {
    const std::optional<size_t> index = getitem_index(node);
    if (!index || usages_[node.arguments[0].text].getitems == 0) return false;
    const Binding* tuple = values_.find(node.arguments[0]);
    ir::ValueId value;
    if (tuple != nullptr && tuple->tuple_op && *index < b_[tuple->tuple_op].results.size()) {
      value = b_[tuple->tuple_op].results[*index];
    } else {
      const Draft draft = {{{.value = values_.value(node.arguments[0])}},
                           {ir::Attr::integer(static_cast<int64_t>(*index)).named(b_.str("index"))}};
      value = b_.add_results(values_.add_op("$get", node.offset, draft), 1)[0];
    }
    b_[value].name = b_.str(node.name);
    annotate(b_, value, node.annotation);
    values_.bind(node.name, {value});
    return true;
  }

  /// How `print(gm)` shows the module that the node calls; empty if that is not known.
  std::string_view layer_of(const FxNode& node) const {
    const auto found = lowering_.program.layers.find(node.target);
    return found != lowering_.program.layers.end() && found->second.ends_with(')') ? found->second : "";
  }

  std::string type_of(const FxNode& node) const {
    if (node.kind == FxNode::Kind::Method) return "Tensor." + node.target;
    if (node.kind == FxNode::Kind::Module) {
      const std::string_view layer = layer_of(node);
      return layer.empty() ? "call_module" : fmt::format("nn.{}", layer.substr(0, layer.find('(')));
    }
    // Code and listings name Python's own functions differently.
    if (node.target.starts_with("math_")) return "math." + node.target.substr(5);
    for (std::string_view prefix : {"torch.ops.", "builtins."}) {
      if (node.target.starts_with(prefix)) return node.target.substr(prefix.size());
    }
    return node.target;
  }

  void note_comment(std::string_view comment) {
    if (comment.data() == comment_.data()) return;
    comment_ = comment;
    const size_t file = comment.find("File: ");
    source_line_ = b_.str(file == std::string_view::npos ? "" : comment.substr(file + 6));
    const std::optional<std::string> scope = scope_in_comment(comment.substr(0, file));
    scope_ = b_.str(scope.value_or(""));
    callers_ = {};
    if (const size_t at = comment.substr(0, file).find(kCallersKey); at != std::string_view::npos) {
      const size_t begin = at + kCallersKey.size() - 1;
      const std::string_view lines = comment.substr(begin, comment.substr(0, file).rfind('|') - begin);
      std::vector<ir::Attr> callers;
      for (std::string_view line : split(lines, '|')) callers.push_back(ir::Attr::symbol(b_.str(line)));
      callers_ = b_.list(callers).named(b_.str("callers"));
    }
    has_stacks_ |= scope.has_value();
  }

  void add_context(const FxNode& node, Draft& draft) {
    const auto add = [&](std::string_view name, Str text) {
      if (!text.empty()) draft.attrs.push_back(ir::Attr::symbol(text).named(b_.str(name)));
    };
    note_comment(node.comment);
    add("source_line", source_line_);
    if (!callers_.items().empty()) draft.attrs.push_back(callers_);
    for (const Draft::Body& body : draft.bodies) {
      if (submodule_at(*body.attribute)) continue;
      add(fmt::format("{}_fn", body.role), b_.str(elide(body.attribute->target, 200)));
      if (graph_.is_class)
        b_.add_error(node.offset, fmt::format("the submodule '{}' is not in the text",
                                              printable(elide(body.attribute->target, 100))));
    }
    if (node.kind != FxNode::Kind::Module) return;
    add("module", b_.str(node.target));
    const std::string_view layer = layer_of(node);
    if (const size_t open = layer.find('('); open != std::string_view::npos)
      add("settings", b_.str(layer.substr(open + 1, layer.size() - open - 2)));
    if (submodule_at(node)) draft.bodies.push_back({"", &node});
  }

  void add_call(const FxNode& node) {
    const std::string type = type_of(node);
    Draft draft = values_.draft(node, type);
    add_context(node, draft);
    const ir::OpId op = values_.add_op(type, node.offset, draft);
    b_[op].name = b_.str(node.name);
    b_[op].scope = scope_;
    if (const FxGraph* body = add_bodies(op, draft)) {
      add_results_of_body(node, op, *body);
      return;
    }
    const Expr* overwritten = overwritten_by(node, type);
    Binding* target = overwritten != nullptr ? values_.find(*overwritten) : nullptr;
    if (target == nullptr || contains(type, "_backward")) {
      add_results(node, op, overwritten != nullptr);
    } else {
      values_.overwrite(node.name, *target, add_result(node, op));
    }
  }

  ir::ValueId add_result(const FxNode& node, ir::OpId op) {
    const ir::ValueId result = b_.add_results(op, 1)[0];
    annotate(b_, result, node.annotation);
    return result;
  }

  void add_results(const FxNode& node, ir::OpId op, bool writes) {
    const Usage usage = usages_[node.name];
    const ir::OpKind kind = b_[op].kind;
    const bool may_act =
        writes || kind == ir::OpKind::Effect || kind == ir::OpKind::Unknown || kind == ir::OpKind::Call;
    // An unused op that gives no tensor is there only for its effect, and gets no result.
    if (usage.is_unused() && may_act && !is_value_annotation(node.annotation)) return;
    if (usage.getitems > 0 && usage.whole == 0 && usage.width <= usage.getitems + kMostUnusedResults) {
      b_.add_results(op, usage.width);
      values_.bind(node.name, {.tuple_op = op});
    } else {
      values_.bind(node.name, {add_result(node, op)});
    }
  }

  std::span<const ir::ValueId> add_yielded_results(ir::OpId op, const FxGraph& body) {
    const size_t count = yield_count(body);
    if (count > lowering_.result_budget) {
      b_.add_error(b_[op].offset, "the calls of submodules give more values than the text has bytes");
      return {};
    }
    lowering_.result_budget -= count;
    return b_.add_results(op, count);
  }

  void add_results_of_body(const FxNode& node, ir::OpId op, const FxGraph& body) {
    const Usage usage = usages_[node.name];
    if (body.output() == nullptr || !body.output()->is_sequence()) {
      if (!usage.is_unused()) values_.bind(node.name, {add_result(node, op)});
    } else {
      if (!usage.is_unused()) add_yielded_results(op, body);
      values_.bind(node.name, {.tuple_op = op});
    }
    if (!b_[op].callee) connect_regions(b_, op);
  }

  /// Returns the body that gives the op's results; null if it is not known how the op runs its bodies.
  const FxGraph* add_bodies(ir::OpId op, const Draft& draft) {
    const ir::OpKind kind = b_[op].kind;
    const bool is_control =
        kind == ir::OpKind::Call || kind == ir::OpKind::Branch || kind == ir::OpKind::Loop;
    const size_t passed = std::ranges::count_if(
        draft.operands, [](const ir::Operand& operand) { return operand.port != "pred"; });
    std::vector<std::pair<std::string_view, size_t>> bodies;
    bool fits = is_control;
    for (const Draft::Body& body : draft.bodies) {
      const std::optional<size_t> graph = submodule_at(*body.attribute);
      fits = fits && graph && lowering_.submodules[*graph].parameters == passed;
      if (graph)
        bodies.emplace_back(body.role.empty() ? lowering_.program.graphs[*graph].name : body.role, *graph);
    }
    if (bodies.empty()) {
      if (is_control) b_[op].kind = ir::OpKind::Call;  // Its cost is then reported as missing.
      return nullptr;
    }
    if (fits && kind == ir::OpKind::Call && bodies.size() == 1) {
      b_[op].callee = lowering_.function_for(bodies[0].second);
    } else {
      for (const auto& [name, graph] : bodies) add_region(op, name, graph);
    }
    if (is_control && !fits) b_[op].kind = ir::OpKind::Unknown;
    return fits ? &lowering_.program.graphs[bodies.back().second] : nullptr;
  }

  /// A submodule that is used elsewhere too is stored once, and the region calls it.
  void add_region(ir::OpId op, std::string_view name, size_t graph) {
    const ir::BlockId block = b_.add_block(b_.add_region(op, name));
    const Submodule& submodule = lowering_.submodules[graph];
    if (submodule.references == 1 && !submodule.is_built && !submodule.function &&
        depth_ < kDeepestSubmodule) {
      BlockBuilder(lowering_, graph, block, depth_ + 1).build();
      return;
    }
    std::vector<ir::Operand> operands(std::min(submodule.parameters, b_[op].operands.size()));
    for (ir::Operand& operand : operands) operand.value = b_.add_argument(block);
    const ir::OpId call = b_.add_op(block, "$call", b_[op].offset);
    b_[call].operands = b_.store<ir::Operand>(operands);
    b_[call].callee = lowering_.function_for(graph);
    const std::span<const ir::ValueId> results = add_yielded_results(call, lowering_.program.graphs[graph]);
    b_[block].yields.assign(results.begin(), results.end());
  }

  Lowering& lowering_;
  ir::Builder& b_;
  const FxGraph& graph_;
  ir::BlockId block_;
  size_t depth_;
  Usages usages_;
  Values values_;
  std::string_view comment_;  // The last comment seen; the next two members are parsed from it.
  Str source_line_;
  ir::Attr callers_;
  Str scope_;
  bool has_stacks_ = false;
};

void build_functions(Lowering& lowering) {
  while (!lowering.unbuilt_functions.empty()) {
    const size_t graph = lowering.unbuilt_functions.back();
    lowering.unbuilt_functions.pop_back();
    ir::Builder& builder = lowering.builder;
    BlockBuilder(lowering, graph, builder.add_block(builder[lowering.submodules[graph].function].body), 0)
        .build();
  }
}

}  // namespace

void lower_program(const Program& program, const ReadOptions& options, ir::Builder& builder) {
  Lowering lowering = {program, builder, builder.source().bytes().size()};
  for (const FxGraph& graph : program.graphs) {
    const size_t parameters = std::ranges::count(graph.nodes, FxNode::Kind::Placeholder, &FxNode::kind);
    lowering.submodules.push_back({.parameters = parameters});
  }
  builder.reserve(program.graphs[program.root].nodes.size());
  BlockBuilder root(lowering, program.root, ir::Builder::main_block(), 0);
  root.build();
  assign_roles(program, options, builder);
  if (!root.has_stacks()) derive_scopes(builder, ir::Builder::main_block());
  build_functions(lowering);
  for (size_t graph = 0; graph < program.graphs.size(); ++graph) {
    if (!lowering.submodules[graph].is_built) lowering.function_for(graph);
    build_functions(lowering);
  }
  builder[ir::Builder::main_region()].name = builder.str(program.graphs[program.root].name);
  if (program.range_constraints.size() > 2) {
    const ir::Attr ranges =
        ir::Attr::symbol(builder.str(program.range_constraints)).named(builder.str("range_constraints"));
    builder[ir::Builder::main_region()].attrs = builder.store<ir::Attr>({&ranges, 1});
  }
}

}  // namespace irscope::formats::torch
