#include "formats/torch/pt2.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "codec/json.h"
#include "formats/source_lines.h"
#include "formats/torch/paths.h"
#include "formats/torch/program.h"
#include "formats/torch/reader.h"

namespace irscope::formats::torch {
namespace {

using json::Value;

/// These are the numbers of PyTorch's schema for exported programs, which differ from those of its C++ enum.
std::string dtype_numbered(int64_t number) {
  constexpr std::array kFirst = {"uint8",      "int8",    "int16",   "int32",     "int64",
                                 "float16",    "float32", "float64", "complex32", "complex64",
                                 "complex128", "bool",    "bfloat16"};
  constexpr std::array kLater = {"uint16",          "float8_e4m3fn",  "float8_e5m2", "float8_e4m3fnuz",
                                 "float8_e5m2fnuz", "float8_e8m0fnu", "uint32",      "uint64"};
  if (number >= 1 && number <= std::ssize(kFirst)) return kFirst[number - 1];
  return number >= 28 && number < 28 + std::ssize(kLater) ? kLater[number - 28]
                                                          : fmt::format("dtype{}", number);
}

std::string identifier_of(std::string_view name, std::string_view also = "") {
  std::string plain(name);
  std::ranges::replace_if(
      plain, [&](char c) { return !python_syntax::kNameChars.has(c) && !contains(also, {&c, 1}); }, '_');
  return plain.empty() ? "_" : plain;
}

std::string quoted_text(std::string_view text) {
  std::string quoted = "'";
  for (char c : text) {
    if (c == '\'' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + "'";
}

/// Spells SymPy's `Mul(Integer(2), Symbol('s0', …))` as `2*s0`.
std::string formula_of(const Expr& expr) {
  const std::string_view head = expr.callee();
  if (head.empty() || expr.arguments().empty()) return identifier_of(expr.unquoted(), "-.");
  if (head == "Symbol" || head == "Integer") return formula_of(expr.arguments()[0]);
  std::vector<std::string> parts;
  for (const Expr& argument : expr.arguments()) {
    const bool needs_brackets = head == "Mul" && argument.callee() == "Add";
    parts.push_back(needs_brackets ? "(" + formula_of(argument) + ")" : formula_of(argument));
  }
  if (head == "Add" || head == "Mul") return join(parts, head == "Add" ? " + " : "*");
  return head == "FloorDiv" ? "((" + join(parts, ")//(") + "))"
                            : fmt::format("{}({})", head, join(parts, ", "));
}

std::string size_text(const Value& size) {
  if (!size["as_expr"]) return std::to_string(size.items().empty() ? 0 : size.items()[0].as_int());
  try {
    return formula_of(Parser(size["as_expr"]["expr_str"].as_string(), 0, Style::FxCode).expression());
  } catch (const ParseError& error) {
    throw ParseError(size.offset(), fmt::format("this size is no formula: {}", error.what()));
  }
}

/// Gives a node the comment that a recording has: its innermost module, and its lines outside PyTorch.
std::string comment_of(const Value& metadata) {
  std::vector<std::string> lines = frames_of_traceback(metadata["stack_trace"].as_string());
  const auto is_torch = [](const std::string& line) { return contains(line, "/torch/"); };
  if (!std::ranges::all_of(lines, is_torch)) std::erase_if(lines, is_torch);
  std::string comment = "#";
  if (lines.size() > 1)
    comment += fmt::format(" {}{}|,", kCallersKey, printable(join({lines.begin() + 1, lines.end()}, "|")));
  const std::vector<std::string_view> stack = split(metadata["nn_module_stack"].as_string(), ';');
  if (!stack.empty()) {
    const std::string_view path = stack.back().substr(stack.back().find(',') + 1);
    comment +=
        fmt::format(" nn_module_stack: {{'': ('{}', '')}} #",
                    identifier_of(path.substr(0, path.find(',')), ".").substr(path.starts_with(',') ? 1 : 0));
  }
  return lines.empty() ? comment : comment + " File: " + printable(lines[0]);
}

class ProgramPrinter {
 public:
  std::string print(const Value& program) {
    text_ = "ExportedProgram:\n";
    print_class("GraphModule", program["graph_module"]["graph"], 1);
    text_ += "Graph signature:\n";
    for (const Value& spec : program["graph_module"]["signature"]["input_specs"].items())
      print_input(spec[0]);
    std::vector<std::string> ranges;
    for (const Value& range : program["range_constraints"].items()) {
      const auto bound = [](const Value& number) {
        return number.is_int() ? std::to_string(number.as_int()) : "int_oo";
      };
      ranges.push_back(fmt::format("{}: VR[{}, {}]", printable(range.key()), bound(range["min_val"]),
                                   bound(range["max_val"])));
    }
    return text_ + "Range constraints: {" + join(ranges, ", ") + "}\n";
  }

 private:
  /// The graph that is being printed.
  struct Scope {
    std::map<std::string_view, std::string> annotations;
    std::vector<const Value*> submodules;
    std::string indent;
  };

  void print_input(const Value& spec) {
    for (const auto& [key, kind] : {std::pair("parameter_name", "PARAMETER"),
                                    {"buffer_name", "BUFFER"},
                                    {"tensor_constant_name", "CONSTANT_TENSOR"}}) {
      if (spec[key])
        text_ += fmt::format("    {}: {} target='{}'\n", identifier_of(spec["arg"]["name"].as_string()), kind,
                             identifier_of(spec[key].as_string(), "."));
    }
    if (spec.key() == "user_input" && !name_in(spec["arg"]).empty())
      text_ += fmt::format("    {}: USER_INPUT\n", identifier_of(name_in(spec["arg"])));
  }

  /// The name of the value that an argument is, or empty text for any other argument.
  static std::string_view name_in(const Value& argument) {
    const Value& inner = argument[0];
    return (inner["as_name"] ? inner["as_name"] : inner["name"]).as_string();
  }

  static std::string declared(std::string_view name, const Scope& scope) {
    const auto found = scope.annotations.find(name);
    return identifier_of(name) + (found != scope.annotations.end() ? ": \"" + found->second + "\"" : "");
  }

  /// `kind` is the key under which the schema files the value, such as "as_ints".
  std::string spell(std::string_view kind, const Value& value, Scope& scope, size_t depth) {
    constexpr std::array kFormats = {"", "contiguous_format", "channels_last", "channels_last_3d",
                                     "preserve_format"};
    if (depth > kDeepestSubmodule) throw ParseError(value.offset(), "this argument nests too deep");
    if (kind == "as_none") return "None";
    if (kind == "as_scalar_type") return "torch." + dtype_numbered(value.as_int());
    if (kind == "as_layout")
      return value.as_int() == 7 ? "torch.strided" : fmt::format("torch.layout{}", value.as_int());
    if (kind == "as_memory_format")
      return fmt::format("torch.{}", kFormats[std::clamp<int64_t>(value.as_int(), 1, 4)]);
    if (kind == "as_operator") return identifier_of(value.as_string(), ".");
    if (kind == "as_device") {
      return fmt::format("device(type={}{})", quoted_text(value["type"].as_string()),
                         value["index"].is_int() ? fmt::format(", index={}", value["index"].as_int()) : "");
    }
    if (kind == "as_graph") {
      scope.submodules.push_back(&value);
      text_ += fmt::format("{0}{1} = self.{1}\n", scope.indent, identifier_of(value["name"].as_string()));
    }
    if (value.is_array()) {
      std::vector<std::string> items;
      for (const Value& item : value.items()) items.push_back(spell(kind, item, scope, depth + 1));
      return "[" + join(items, ", ") + "]";
    }
    if (value["name"]) return identifier_of(value["name"].as_string());
    if (value.size() == 1 && value[0].key().starts_with("as_"))
      return spell(value[0].key(), value[0], scope, depth + 1);
    if (value.is_object()) {
      std::vector<std::string> items;
      for (const Value& item : value.items())
        items.push_back(quoted_text(item.key()) + ": " + spell("", item, scope, depth + 1));
      return "{" + join(items, ", ") + "}";
    }
    return spell_scalar(kind, value);
  }

  static std::string spell_scalar(std::string_view kind, const Value& value) {
    const bool is_real = kind.starts_with("as_float");
    if (value.is_bool()) return value.as_bool() ? "True" : "False";
    if (value.is_int() && !is_real) return std::to_string(value.as_int());
    if (value.is_number()) {
      const std::string number = fmt::format("{}", value.as_real());
      return number.find_first_of(".e") == std::string::npos ? number + ".0" : number;
    }
    if (!value.is_string()) return "None";
    if (kind == "as_name") return identifier_of(value.as_string());
    if (!is_real) return quoted_text(value.as_string());
    return value.as_string() == "NaN" ? "nan"
                                      : std::string(value.as_string().starts_with('-') ? "-" : "") + "inf";
  }

  void print_node(const Value& node, size_t index, Scope& scope) {
    std::vector<std::string> arguments;
    for (const Value& input : node["inputs"].items()) {
      const bool has_keyword = input["kind"].is_int() ? input["kind"].as_int() == 2 : !arguments.empty();
      const std::string_view keyword = has_keyword ? input["name"].as_string() : "";
      arguments.push_back((keyword.empty() ? "" : identifier_of(keyword) + " = ") +
                          spell("", input["arg"], scope, 0));
    }
    std::string target = identifier_of(node["target"].as_string(), ".");
    if (target.starts_with("_operator.")) target.erase(0, 1);
    const Value& outputs = node["outputs"];
    const bool returns_tuple = contains(target, "higher_order") &&
                               node["is_hop_single_tensor_return"].is_bool() &&
                               !node["is_hop_single_tensor_return"].as_bool();
    const bool is_single = outputs.size() == 1 && !name_in(outputs[0]).empty() && !returns_tuple;
    const std::string tuple =
        node["name"].is_string() ? identifier_of(node["name"].as_string()) : fmt::format("node_{}", index);
    text_ +=
        fmt::format("{0}{1}\n{0}{2} = {3}({4})\n", scope.indent, comment_of(node["metadata"]),
                    is_single ? declared(name_in(outputs[0]), scope) : tuple, target, join(arguments, ", "));
    const Value& elements = outputs.size() == 1 && outputs[0][0].is_array() ? outputs[0][0] : outputs;
    for (size_t i = 0; !is_single && i < elements.size(); ++i) {
      const std::string_view name =
          elements[i]["name"] ? elements[i]["name"].as_string() : name_in(elements[i]);
      if (!name.empty())
        text_ += fmt::format("{}{} = {}[{}]\n", scope.indent, declared(name, scope), tuple, i);
    }
  }

  void print_class(std::string_view name, const Value& graph, size_t depth) {
    if (depth > kDeepestSubmodule) throw ParseError(graph.offset(), "submodules nest too deep");
    if (!graph["nodes"].is_array()) throw ParseError(graph.offset(), "expected a graph with 'nodes'");
    Scope scope = {.indent = std::string(4 * depth + 8, ' ')};
    for (const Value& tensor : graph["tensor_values"].items()) {
      std::vector<std::string> dims;
      for (const Value& size : tensor["sizes"].items()) dims.push_back(size_text(size));
      scope.annotations[tensor.key()] =
          fmt::format("{}[{}]", dtype_numbered(tensor["dtype"].as_int()), join(dims, ", "));
    }
    for (const Value& number : graph["sym_int_values"].items())
      scope.annotations[number.key()] = "Sym(" + size_text(number) + ")";
    std::vector<std::string> parameters = {"self"};
    for (const Value& input : graph["inputs"].items())
      parameters.push_back(name_in(input).empty() ? fmt::format("constant_{}", parameters.size())
                                                  : declared(name_in(input), scope));
    text_ += fmt::format("{0}class {1}(torch.nn.Module):\n{0}    def forward({2}):\n",
                         std::string(4 * depth, ' '), identifier_of(name), join(parameters, ", "));
    for (size_t i = 0; i < graph["nodes"].size(); ++i) print_node(graph["nodes"][i], i, scope);
    std::string outputs;
    for (const Value& output : graph["outputs"].items()) outputs += spell("", output, scope, 0) + ", ";
    const bool is_single = graph["is_single_tensor_return"].as_bool() && graph["outputs"].size() == 1;
    text_ += scope.indent + "return " +
             (is_single ? outputs.substr(0, outputs.size() - 2) : "(" + outputs + ")") + "\n\n";
    std::set<std::string_view> printed;
    for (const Value* submodule : scope.submodules) {
      if (printed.insert((*submodule)["name"].as_string()).second)
        print_class((*submodule)["name"].as_string(), (*submodule)["graph"], depth + 1);
    }
  }

  std::string text_;
};

}  // namespace

Confidence detect_pt2(const Source& source) {
  const std::string_view start = trim(source.head(64));
  return start.starts_with('{') && trim(start.substr(1)).starts_with("\"graph_module\"") ? Confidence::Yes
                                                                                         : Confidence::No;
}

ir::Module read_pt2(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                    const ReadOptions& options) {
  const json::Document document(source->bytes());
  if (document.error()) throw ParseError(*document.error());
  const std::shared_ptr<const Source> text = source->with_bytes(ProgramPrinter().print(document.root()));
  return read_fx(text, {0, text->size()}, options);
}

}  // namespace irscope::formats::torch
