// Prints a saved TIR function as TVMScript. Buffers are printed by name and shape, without their other
// fields.

#include <fmt/core.h>

#include "formats/tvm/saved_objects.h"

namespace irscope::formats::tvm {
namespace {

class TirPrinter {
 public:
  explicit TirPrinter(SavedObjects& objects) : objects_(objects) {}

  std::string function(const std::string& name, const SavedObject& function) {
    std::map<const void*, SavedObject> buffers;
    for (const auto& [handle, buffer] : function["buffer_map"].entries())
      buffers.emplace(handle.identity(), buffer);
    std::vector<std::string> parameters;
    for (const SavedObject& parameter : function["params"].items()) {
      const SavedObject buffer =
          buffers.contains(parameter.identity()) ? buffers.at(parameter.identity()) : parameter;
      parameters.push_back(
          objects_.name_of(buffer) + ": " +
          (shape_of(buffer) ? "T.Buffer" + layout_of(buffer) : "T." + identifier_for(buffer.dtype())));
    }
    text_ = fmt::format("    @T.prim_func\n    def {}({}):\n", name, join(parameters, ", "));
    if (!function["attrs"].attributes().empty()) add(2, "T.func_attr(" + function["attrs"].literal() + ")");
    statement(function["body"], 2);
    return text_ + "\n";
  }

  std::string expression(const SavedObject& node, bool is_operand = false) {
    static const ir::WordTable<std::string_view> kSigns = {
        {"+", "Add"},          {"-", "Sub"}, {"*", "Mul"},   {"/", "Div"}, {"//", "FloorDiv"},
        {"%", "FloorMod Mod"}, {"==", "EQ"}, {"!=", "NE"},   {"<", "LT"},  {"<=", "LE"},
        {">", "GT"},           {">=", "GE"}, {"and", "And"}, {"or", "Or"}};
    const SavedObjects::Level level(node);
    const std::string_view type = node.type();
    if (const std::string_view sign = kSigns[type]; !sign.empty()) {
      const std::string text =
          fmt::format("{} {} {}", expression(node["a"], true), sign, expression(node["b"], true));
      return is_operand ? "(" + text + ")" : text;
    }
    if (type == "Var" || type == "SizeVar") return objects_.name_of(node);
    if (type == "IntImm" || type == "StringImm") return node.literal();
    if (type == "Any") return "-1";
    if (type == "FloatImm") return fmt::format("T.{}({})", node.dtype(), node.literal());
    if (type == "Cast") return fmt::format("T.Cast(\"{}\", {})", node.dtype(), expression(node["value"]));
    if (type == "Not") return "not " + expression(node["a"], true);
    if (type == "BufferLoad" || type == "TensorLoad")
      return fmt::format("{}[{}]", objects_.name_of(node[type == "BufferLoad" ? "buffer" : "source"]),
                         list(node["indices"]));
    if (type == "Call") {
      const std::string name = node["op"].type() == "Op" ? node["op"].text() : node["op"].name();
      return fmt::format("T.{}({})", identifier_for(name.substr(name.rfind('.') + 1)), list(node["args"]));
    }
    static const ir::WordTable<std::string_view> kFields = {{"a b", "Max Min"},
                                                            {"condition true_value false_value", "Select"},
                                                            {"base stride lanes", "Ramp"},
                                                            {"value lanes", "Broadcast"},
                                                            {"var value body", "Let"}};
    if (kFields[type].empty()) node.fail("expected an expression of TIR");
    std::vector<std::string> arguments;
    for (std::string_view field : split(kFields[type], ' ')) arguments.push_back(expression(node[field]));
    return fmt::format("T.{}({})", kFields[type] == "a b" ? lower(type) : std::string(type),
                       join(arguments, ", "));
  }

 private:
  static SavedObject shape_of(const SavedObject& buffer) {
    return buffer["shape"] ? buffer["shape"] : buffer["ty"]["shape"];
  }

  std::string layout_of(const SavedObject& buffer) {
    const size_t rank = shape_of(buffer).items().size();
    return fmt::format("(({}{}), \"{}\")", list(shape_of(buffer)), rank == 1 ? "," : "", buffer.dtype());
  }

  std::string list(const SavedObject& array) {
    std::vector<std::string> items;
    for (const SavedObject& item : array.items()) items.push_back(expression(item));
    return items.empty() ? "" : join(items, ", ");
  }

  void add(size_t depth, const std::string& line) { text_ += std::string(4 * depth, ' ') + line + "\n"; }

  void block(const SavedObject& realize, size_t depth) {
    const SavedObject inner = realize["block"];
    add(depth++, fmt::format("with T.block(\"{}\"):", identifier_for(inner.name())));
    const std::vector<SavedObject> axes = inner["iter_vars"].items();
    const std::vector<SavedObject> values = realize["iter_values"].items();
    for (size_t i = 0; i < std::min(axes.size(), values.size()); ++i) {
      add(depth, fmt::format("{} = T.axis.{}({}, {})", objects_.name_of(axes[i]["var"]),
                             axes[i].plain("iter_type") == "2" ? "reduce" : "spatial",
                             expression(axes[i]["dom"]["extent"]), expression(values[i])));
    }
    if (realize["predicate"].type() != "IntImm")
      add(depth, "T.where(" + expression(realize["predicate"]) + ")");
    for (const SavedObject& buffer : inner["alloc_buffers"].items())
      add(depth, objects_.name_of(buffer) + " = T.alloc_buffer" + layout_of(buffer));
    if (inner["init"]) {
      add(depth, "with T.init():");
      statement(inner["init"], depth + 1);
    }
    statement(inner["body"], depth);
  }

  void loop(const SavedObject& node, size_t depth) {
    constexpr std::array kKinds = {"range", "T.parallel", "T.vectorized", "T.unroll", "T.thread_binding"};
    const std::string start = expression(node["min"], true);
    add(depth,
        fmt::format("for {} in {}({}):", objects_.name_of(node["loop_var"]),
                    kKinds[std::clamp<int64_t>(parse_int(node.plain("kind")).value_or(0), 0, 4)],
                    start == "0" ? expression(node["extent"])
                                 : fmt::format("{0}, {0} + {1}", start, expression(node["extent"], true))));
    statement(node["body"], depth + 1);
  }

  void statement(const SavedObject& node, size_t depth) {
    const SavedObjects::Level level(node);
    const std::string_view type = node.type();
    if (type == "SeqStmt") {
      for (const SavedObject& item : node["seq"].items()) statement(item, depth);
    } else if (type == "For") {
      loop(node, depth);
    } else if (type.ends_with("BlockRealize")) {
      block(node, depth);
    } else if (type == "BufferStore") {
      add(depth, fmt::format("{}[{}] = {}", objects_.name_of(node["buffer"]), list(node["indices"]),
                             expression(node["value"])));
    } else if (type == "IfThenElse" || type == "While") {
      add(depth, fmt::format("{} {}:", type == "While" ? "while" : "if", expression(node["condition"])));
      statement(node[type == "While" ? "body" : "then_case"], depth + 1);
      if (!node["else_case"]) return;
      add(depth, "else:");
      statement(node["else_case"], depth + 1);
    } else {
      add(depth, simple_statement(node));
      if (node["body"]) statement(node["body"], depth);
    }
  }

  /// A statement that may have a body, which is printed after it and not under it.
  std::string simple_statement(const SavedObject& node) {
    const std::string_view type = node.type();
    if (type == "Evaluate") return "T.evaluate(" + expression(node["value"]) + ")";
    if (type == "AssertStmt") return "assert " + expression(node["condition"]);
    if (type == "LetStmt" || type == "Bind")
      return objects_.name_of(node["var"]) + " = " + expression(node["value"]);
    if (type == "DeclBuffer" || type == "AllocBuffer")
      return fmt::format("{} = T.{}_buffer{}", objects_.name_of(node["buffer"]),
                         type == "DeclBuffer" ? "decl" : "alloc", layout_of(node["buffer"]));
    if (type == "Allocate")
      return fmt::format("{} = T.allocate([{}])", objects_.name_of(node["buffer_var"]),
                         list(node["extents"]));
    if (type != "AttrStmt") node.fail("expected a statement of TIR");
    const std::string key = node["attr_key"].literal();
    if (key != "\"thread_extent\"") return fmt::format("T.attr({}, {})", key, expression(node["value"]));
    return fmt::format("{} = T.launch_thread({}, {})", objects_.name_of(node["node"]["var"]),
                       node["node"]["thread_tag"].literal(), expression(node["value"]));
  }

  SavedObjects& objects_;
  std::string text_;
};

}  // namespace

std::string tir_script_of(SavedObjects& objects, const std::string& name, const SavedObject& function) {
  return TirPrinter(objects).function(name, function);
}

std::string tir_expression(SavedObjects& objects, const SavedObject& expression) {
  return TirPrinter(objects).expression(expression);
}

}  // namespace irscope::formats::tvm
