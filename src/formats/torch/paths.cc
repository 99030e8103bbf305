#include "formats/torch/paths.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "formats/torch/dynamo.h"

namespace irscope::formats::torch {
namespace {

constexpr size_t kLongestScope = 1000;

/// Decodes Dynamo's name for a weight: `L_self_modules_fc_parameters_weight_` gives `fc.weight`. Empty for
/// any other placeholder.
std::string path_in_dynamo_name(std::string_view name) {
  const bool is_stored = contains(name, "_parameters_") || contains(name, "_buffers_");
  if (!is_stored || !name.ends_with('_') || name.size() > kLongestScope ||
      !(name.starts_with("L_") || name.starts_with("G_")))
    return "";
  std::string path(name.substr(2, name.size() - 3));
  for (std::string_view joint : {"_modules_", "_parameters_", "_buffers_"}) {
    for (size_t at = 0; (at = path.find(joint, at)) != std::string::npos;)
      path.replace(at, joint.size(), ".");
  }
  return path.substr(path.starts_with("self.") ? 5 : 0);
}

/// How many of the first placeholders are named as `torch.export` names what it lifts out of a module.
size_t lifted_count(const FxGraph& graph) {
  const auto is_lifted = [](const FxNode& node) {
    return node.kind == FxNode::Kind::Placeholder &&
           (node.target.starts_with("p_") || node.target.starts_with("b_") || node.target.starts_with("c_"));
  };
  const auto is_aten = [](const FxNode& node) { return node.target.starts_with("torch.ops."); };
  const auto first = std::ranges::find_if_not(graph.nodes, is_lifted);
  const bool is_export = first != graph.nodes.end() && first->kind == FxNode::Kind::Placeholder &&
                         std::ranges::any_of(graph.nodes, is_aten);
  return is_export ? first - graph.nodes.begin() : 0;
}

/// The path of the weight that the placeholder stands for; empty if it is an input.
std::string weight_name(const Program& program, const FxNode& node, bool is_lifted) {
  if (const auto found = program.signature.find(node.target); found != program.signature.end())
    return std::string(found->second);
  if (const std::optional<size_t> number = placeholder_number(node.target);
      number && *number < program.dynamo_names.size())
    return path_in_dynamo_name(program.dynamo_names[*number]);
  return is_lifted ? node.target : path_in_dynamo_name(node.target);
}

/// The module that the op calls, or that holds its first weight.
std::optional<std::string> own_scope(ir::Builder& builder, const ir::Op& op) {
  const ir::Attr* module = ir::find_attr(op.attrs, "module");
  std::optional<std::string_view> path;
  if (module != nullptr) path = module->as_str();
  for (const ir::Operand& operand : op.operands) {
    if (path || !operand.value || builder[operand.value].role != ir::ValueRole::Weight) continue;
    const std::string_view name = builder[operand.value].name.view().substr(0, kLongestScope);
    if (contains(name, ".")) path = name.substr(0, name.rfind('.'));
  }
  if (!path) return std::nullopt;
  std::string scope(path->substr(0, kLongestScope));
  std::ranges::replace(scope, '.', '/');
  return scope;
}

std::string shared_scope(std::string_view a, std::string_view b) {
  const std::vector<std::string_view> left = split(a, '/');
  const std::vector<std::string_view> right = split(b, '/');
  return join({left.begin(), std::ranges::mismatch(left, right).in1}, "/");
}

}  // namespace

void assign_roles(const Program& program, const ReadOptions& options, ir::Builder& builder) {
  const FxGraph& graph = program.graphs[program.root];
  const size_t lifted = lifted_count(graph);
  std::vector<std::string> unseen = options.inputs;
  size_t index = 0;
  for (const FxNode& node : graph.nodes) {
    if (node.kind != FxNode::Kind::Placeholder) continue;
    const std::string weight = weight_name(program, node, index < lifted);
    ir::Value& value = builder[builder[ir::Builder::main_block()].arguments[index++]];
    value.name = builder.str(weight.empty() ? node.target : weight);
    const bool is_named = std::erase_if(unseen, [&](const std::string& input) {
                            return value.name == input || node.name == input;
                          }) > 0;
    const bool is_input =
        options.inputs.empty() ? weight.empty() : is_named || node.annotation.starts_with("Sym(");
    value.role = is_input ? ir::ValueRole::Input : ir::ValueRole::Weight;
  }
  for (const std::string& name : unseen)
    builder.warn(graph.nodes.empty() ? 0 : graph.nodes[0].offset,
                 fmt::format("--inputs: the graph has no placeholder '{}'", name));
}

// The stack is a dict of pairs, outermost first: `{'k': ('', 'Net'), 'l': ("L['self'].fc", <class
// 'Linear'>)}`.
std::optional<std::string> scope_in_comment(std::string_view comment) {
  const size_t stack = comment.find("nn_module_stack: ");
  if (stack == std::string_view::npos) return std::nullopt;
  comment = comment.substr(stack, comment.find(" #", stack) - stack);
  std::vector<std::string> scope;
  std::string_view root;
  for (size_t pair = comment.find(": ("); pair != std::string_view::npos && pair + 4 < comment.size();
       pair = comment.find(": (", pair + 1)) {
    std::string_view path = comment.substr(pair + 4, kLongestScope);
    path = path.substr(0, path.find(comment[pair + 3]));
    const bool is_source = contains(path, "['");
    std::vector<std::string> parts;
    for (std::string_view word : words_in(path)) {
      if (!is_source || !ir::is_among(word, "L G self getattr _modules")) parts.emplace_back(word);
    }
    // A module that is reached through a global, and not through its caller, goes inside its caller.
    const size_t open = path.find("['");
    const std::string_view own_root = is_source ? path.substr(open, path.find(']', open) - open) : "";
    if (root.empty()) root = own_root;
    if (own_root == root || own_root.empty()) {
      scope = std::move(parts);
    } else if (!parts.empty()) {
      scope.push_back(parts.back());
    }
  }
  return join(scope, "/");
}

void derive_scopes(ir::Builder& builder, ir::BlockId block) {
  const std::vector<ir::OpId>& ops = builder[block].ops;
  std::string before;
  size_t first_open = 0;
  for (size_t i = 0; i < ops.size(); ++i) {
    std::optional<std::string> scope = own_scope(builder, builder[ops[i]]);
    if (!scope) continue;
    const Str shared = builder.str(shared_scope(before, *scope));
    for (; first_open < i; ++first_open) builder[ops[first_open]].scope = shared;
    builder[ops[first_open++]].scope = builder.str(*scope);
    before = std::move(*scope);
  }
}

}  // namespace irscope::formats::torch
