// Prints a saved Relax module as TVMScript.

#include <fmt/core.h>

#include "formats/tvm/saved_objects.h"

namespace irscope::formats::tvm {
namespace {

class RelaxPrinter {
 public:
  explicit RelaxPrinter(SavedObjects& objects) : objects_(objects) {}

  std::string function(const std::string& name, const SavedObject& function, size_t depth) {
    const SavedObjects::Level level(function);
    const std::string indent(4 * depth, ' ');
    std::vector<std::string> parameters;
    for (const SavedObject& parameter : function["params"].items())
      parameters.push_back(declaration(parameter));
    const auto attributes = function["attrs"].attributes();
    const bool is_private =
        std::ranges::count(attributes, "global_symbol", &std::pair<std::string, std::string>::first) == 0;
    std::string text =
        fmt::format("{0}@R.function{1}\n{0}def {2}({3}):\n", indent,
                    is_private && depth == 1 ? "(private=True)" : "", name, join(parameters, ", "));
    if (!attributes.empty())
      text += fmt::format("{}    R.func_attr({})\n", indent, function["attrs"].literal());
    return text + body(function["body"], "return ", depth + 1) + "\n";
  }

  std::string symbols() const {
    std::string text;
    for (const std::string& symbol : symbols_) text += fmt::format("    {} = T.int64()\n", symbol);
    return text;
  }

 private:
  static SavedObject type_of(const SavedObject& value) {
    return value["struct_info_"] ? value["struct_info_"] : value["ty"];
  }

  std::string declaration(const SavedObject& variable) {
    return objects_.name_of(variable) + ": " + type(type_of(variable));
  }

  std::string dims(const SavedObject& array, bool are_quoted) {
    std::vector<std::string> items;
    for (const SavedObject& dim : array.items()) {
      const std::string text = tir_expression(objects_, dim);
      if (dim.type().ends_with("Var")) symbols_.insert(text);
      items.push_back(are_quoted && !parse_int(text) ? "\"" + without_all(text, "\"") + "\"" : text);
    }
    return join(items, ", ");
  }

  std::string type(const SavedObject& node) {
    const SavedObjects::Level level(node);
    if (node.type().starts_with("Tensor")) {
      const std::string dtype = node.dtype() == "v" ? "" : node.dtype();
      if (node["shape"].type() != "ShapeExpr")
        return fmt::format("R.Tensor(dtype=\"{}\", ndim={})", dtype,
                           parse_int(node.plain("ndim")).value_or(-1));
      const SavedObject values = node["shape"]["values"];
      return fmt::format("R.Tensor(({}{}), dtype=\"{}\")", dims(values, true),
                         values.items().size() == 1 ? "," : "", dtype);
    }
    if (node.type().starts_with("Tuple")) return "R.Tuple(" + list(node["fields"], &RelaxPrinter::type) + ")";
    if (node.type().starts_with("Shape") && node["values"])
      return "R.Shape([" + dims(node["values"], true) + "])";
    return node.type().starts_with("Prim") ? "R.Prim(\"" + node.dtype() + "\")" : "R.Object";
  }

  std::string list(const SavedObject& array, std::string (RelaxPrinter::*spell)(const SavedObject&)) {
    std::vector<std::string> items;
    for (const SavedObject& item : array.items()) items.push_back((this->*spell)(item));
    return join(items, ", ");
  }

  std::string call(const SavedObject& node) {
    const SavedObject target = node["op"];
    std::vector<std::string> arguments = {list(node["args"], &RelaxPrinter::expression)};
    for (const auto& [key, value] : node["attrs"].attributes())
      arguments.push_back(identifier_for(key) + "=" + value);
    const std::string types =
        list(node["sinfo_args"] ? node["sinfo_args"] : node["ty_args"], &RelaxPrinter::type);
    if (!types.empty()) arguments.push_back((node["sinfo_args"] ? "out_sinfo=[" : "out_ty=[") + types + "]");
    if (!node.span().empty() && target.type() == "Op") arguments.push_back("span=\"" + node.span() + "\"");
    std::string callee;
    if (target.type() == "Op") {
      const std::string name = target.text();
      for (std::string_view part : split(name, '.'))
        callee += callee.empty() ? "R" : "." + identifier_for(part);
    } else if (target.type() == "ExternFunc") {
      callee = "R.call_packed";
      arguments.insert(arguments.begin(), target["global_symbol"].literal());
    } else {
      callee = expression(target);
    }
    std::erase(arguments, "");
    return callee + "(" + join(arguments, ", ") + ")";
  }

  std::string expression(const SavedObject& node) {
    const SavedObjects::Level level(node);
    const std::string_view kind = node.type();
    if (kind == "GlobalVar") return "cls." + identifier_for(node.name());
    if (kind.ends_with("Var")) return objects_.name_of(node);
    if (kind == "Call") return call(node);
    if (kind == "Constant" || kind == "GenericConst")
      return fmt::format("metadata[\"relax.expr.Constant\"][{}]", objects_.add_constant(node));
    if (kind == "Tuple") {
      const std::string items = list(node["fields"], &RelaxPrinter::expression);
      return items.empty() ? "R.tuple()" : "(" + items + ",)";
    }
    if (kind == "TupleGetItem")
      return fmt::format("{}[{}]", expression(node["tuple_value"]),
                         parse_int(node.plain("index")).value_or(0));
    if (kind == "ShapeExpr") return "R.shape([" + dims(node["values"], false) + "])";
    if (kind == "ExternFunc") return "R.ExternFunc(" + node["global_symbol"].literal() + ")";
    if (kind == "StringImm" || kind == "DataTypeImm")
      return (kind == "StringImm" ? "R.str(" : "R.dtype(") + node.literal() + ")";
    return "R.prim_value(" + tir_expression(objects_, kind == "PrimValue" ? node["value"] : node) + ")";
  }

  std::string binding(const SavedObject& node, size_t depth) {
    const std::string indent(4 * depth, ' ');
    const SavedObject value = node["value"];
    if (value.type() == "Function") return function(objects_.name_of(node["var"]), value, depth);
    if (value.type() == "If") {
      const std::string target = objects_.name_of(node["var"]) + " = ";
      const std::string condition = expression(value["cond"]);
      const std::string first = body(value["true_branch"], target, depth + 1);
      return fmt::format("{0}if {1}:\n{2}{0}else:\n{3}", indent, condition, first,
                         body(value["false_branch"], target, depth + 1));
    }
    const std::string text = expression(value);
    return fmt::format("{}{} = {}\n", indent, declaration(node["var"]),
                       node.type() == "MatchCast"
                           ? fmt::format("R.match_cast({}, {})", text, type(type_of(node["var"])))
                           : text);
  }

  /// `ending` is what comes before the result in the last line.
  std::string body(const SavedObject& node, const std::string& ending, size_t depth) {
    const SavedObjects::Level level(node);
    std::string text;
    for (const SavedObject& block : node["blocks"].items()) {
      for (const SavedObject& one : block["bindings"].items()) text += binding(one, depth);
    }
    return text + std::string(4 * depth, ' ') + ending +
           expression(node.type() == "SeqExpr" ? node["body"] : node) + "\n";
  }

  SavedObjects& objects_;
  std::set<std::string> symbols_;
};

}  // namespace

std::string script_of(SavedObjects& objects, const SavedFunctions& functions) {
  RelaxPrinter printer(objects);
  std::string text;
  for (const auto& [name, function] : functions) {
    objects.forget_names();
    if (function.type() == "PrimFunc") {
      text += tir_script_of(objects, identifier_for(name), function);
    } else if (function.type() == "Function") {
      text += printer.function(identifier_for(name), function, 1);
    } else if (function.type() == "ExternFunc") {
      text += fmt::format("    {} = R.ExternFunc({})\n", identifier_for(name),
                          function["global_symbol"].literal());
    } else {
      function.fail("expected a function");
    }
  }
  const std::string metadata =
      objects.has_constants()
          ? R"(metadata = tvm.ir.load_json(""")" + objects.metadata("relax.expr.Constant", true) + "\"\"\")\n"
          : "";
  return metadata + "@I.ir_module\nclass Module:\n" + printer.symbols() + text;
}

}  // namespace irscope::formats::tvm
