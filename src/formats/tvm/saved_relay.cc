// Prints a saved Relay module in Relay's text format.

#include <fmt/core.h>

#include <ranges>

#include "formats/tvm/saved_objects.h"

namespace irscope::formats::tvm {
namespace {

class RelayPrinter {
 public:
  explicit RelayPrinter(SavedObjects& objects) : objects_(objects) {}

  /// Returns a function from its opening bracket on.
  std::string function(const SavedObject& node) {
    std::vector<std::string> parameters;
    for (const SavedObject& parameter : node["params"].items()) {
      const SavedObject declared =
          parameter["type_annotation"] ? parameter["type_annotation"] : parameter["_checked_type_"];
      parameters.push_back(variable(parameter) + (type(declared).empty() ? "" : ": " + type(declared)));
    }
    for (const auto& [key, value] : node["attrs"].attributes())
      parameters.push_back(identifier_for(key) + "=" + value);
    return "(" + join(parameters, ", ") + ") " + scope(node["body"]);
  }

 private:
  std::string variable(const SavedObject& node) { return "%" + objects_.name_of(node); }

  std::string type(const SavedObject& node) {
    const SavedObjects::Level level(node);
    std::vector<std::string> parts;
    if (node.type() == "TensorType") {
      for (const SavedObject& dim : node["shape"].items())
        parts.push_back(dim.type() == "IntImm" ? dim.literal() : "?");
      return parts.empty() ? node.dtype() : fmt::format("Tensor[({}), {}]", join(parts, ", "), node.dtype());
    }
    for (const SavedObject& field : node["fields"].items()) parts.push_back(type(field));
    const bool is_tuple = node.type() == "TupleType" && std::ranges::count(parts, "") == 0;
    return is_tuple ? "(" + join(parts, ", ") + (parts.size() == 1 ? ",)" : ")") : "";
  }

  static std::vector<SavedObject> operands_of(const SavedObject& node) {
    if (node.type() == "Tuple") return node["fields"].items();
    if (node.type() == "TupleGetItem") return {node["tuple_value"]};
    if (node.type() == "If") return {node["cond"]};
    std::vector<SavedObject> operands = node["args"].items();
    if (node.type() == "Call") operands.push_back(node["op"]);
    return operands;
  }

  /// Returns how the node is referred to, if it needs no line of its own or has one already.
  std::optional<std::string> reference(const SavedObject& node) {
    if (const auto found = printed_.find(node.identity()); found != printed_.end()) return found->second;
    if (node.type() == "Var") return variable(node);
    if (node.type() == "GlobalVar") return "@" + identifier_for(node.name());
    if (node.type() == "Constant")
      return fmt::format("meta[relay.Constant][{}]", objects_.add_constant(node));
    if (node.type() != "Op") return std::nullopt;
    const std::string name = node.text();
    std::vector<std::string> parts;
    for (std::string_view part : split(name, '.')) parts.push_back(identifier_for(part));
    return join(parts, ".");
  }

  /// The operands must have been printed.
  std::string spell(const SavedObject& node) {
    std::vector<std::string> parts;
    for (const SavedObject& operand : operands_of(node)) parts.push_back(reference(operand).value_or("()"));
    if (node.type() == "Function") return "fn " + function(node);
    if (node.type() == "Tuple") return "(" + join(parts, ", ") + (parts.size() == 1 ? ",)" : ")");
    if (node.type() == "TupleGetItem")
      return fmt::format("{}.{}", parts[0], parse_int(node.plain("index")).value_or(0));
    if (node.type() == "If") {
      const std::string first = scope(node["true_branch"]);
      return fmt::format("if ({}) {} else {}", parts[0], first, scope(node["false_branch"]));
    }
    if (node.type() != "Call") node.fail("expected a call, a tuple, a function, 'let' or 'if'");
    const std::string callee = parts.back();
    parts.pop_back();
    for (const auto& [key, value] : node["attrs"].attributes())
      parts.push_back(identifier_for(key) + "=" + value);
    const std::string result = type(node["_checked_type_"]);
    const std::string comment =
        (result.empty() ? "" : " ty=" + result) + (node.span().empty() ? "" : " span=" + node.span());
    return callee + "(" + join(parts, ", ") + ")" + (comment.empty() ? "" : " /*" + comment + " */");
  }

  /// Prints the node and all that it needs, without recursion along the graph. `own` lists what it has
  /// printed.
  std::string print(const SavedObject& root, std::string& text, std::vector<const void*>& own) {
    for (std::vector<SavedObject> stack = {root}; !stack.empty();) {
      const SavedObject node = stack.back();
      const size_t size = stack.size();
      if (reference(node)) {
        stack.pop_back();
        continue;
      }
      if (node.type() == "Let") {
        const SavedObjects::Level level(node);
        printed_[node.identity()] = print_lets(node, text, own);
        own.push_back(node.identity());
        continue;
      }
      const std::vector<SavedObject> operands = operands_of(node);
      std::ranges::copy_if(std::views::reverse(operands), std::back_inserter(stack),
                           [&](const SavedObject& operand) { return !reference(operand); });
      if (stack.size() > size) continue;
      const std::string value = spell(node);
      text += fmt::format("  {} = {};\n", printed_[node.identity()] = fmt::format("%{}", count_++), value);
      own.push_back(node.identity());
    }
    return reference(root).value_or("()");
  }

  std::string print_lets(SavedObject node, std::string& text, std::vector<const void*>& own) {
    for (; node.type() == "Let"; node = node["body"]) {
      const bool is_function = node["value"].type() == "Function";  // It may call itself.
      const std::string value = is_function ? spell(node["value"]) : print(node["value"], text, own);
      text += fmt::format("  let {} = {};\n", variable(node["var"]), value);
    }
    return print(node, text, own);
  }

  std::string scope(const SavedObject& node) {
    const SavedObjects::Level level(node);
    std::string text = "{\n";
    std::vector<const void*> own;
    const std::string result = print(node, text, own);
    for (const void* printed : own) printed_.erase(printed);
    return text + "  " + result + "\n}";
  }

  SavedObjects& objects_;
  std::map<const void*, std::string> printed_;
  size_t count_ = 0;
};

}  // namespace

std::string relay_text_of(SavedObjects& objects, const SavedFunctions& functions) {
  std::string text = "#[version = \"0.0.5\"]\n";
  for (const auto& [name, function] : functions) {
    if (function.full_type() != "relay.Function") function.fail("expected a function of Relay");
    objects.forget_names();
    text += "def @" + identifier_for(name) + RelayPrinter(objects).function(function) + "\n\n";
  }
  return objects.has_constants() ? text + "#[metadata]\n" + objects.metadata("relay.Constant", false) + "\n"
                                 : text;
}

}  // namespace irscope::formats::tvm
