#include <fmt/core.h>

#include "base/error.h"
#include "ir/summary.h"
#include "query/query.h"
#include "questions/question.h"
#include "records/attributes.h"
#include "records/inspector.h"

namespace irscope::questions {
namespace {

constexpr size_t kMostTextLines = 2000;

struct Show {
  OpRef op;
  Str scope;
  std::string place;  ///< Where the op is written in the file.
  Dict<records::AttrValue> attributes;
  std::vector<records::Operand> operands;
  std::vector<records::OpResult> results;
  std::vector<OpRef> after;  ///< The ops that must run first, though no value says so.
  std::vector<std::string>
      sources;       ///< The lines of the model that made it, as "file:line", the innermost first.
  std::string text;  ///< The op as the dump writes it. It is empty for a binary file.
  IRSCOPE_RECORD(Show, op, scope, place, attributes, operands, results, after, sources, text)
};

/// Gives "w: float32 8×8 (weight)".
std::string link_text(const records::ValueLink& link) {
  std::string text =
      (link.name.empty() ? "" : link.name.string() + ": ") + (link.type.empty() ? "?" : link.type);
  if (!link.elements.empty()) text += " = " + link.elements;
  if (link.role != "value") text += fmt::format(" ({})", link.role);
  return text;
}

class ShowAnswer : public Answer {
 public:
  struct Given : StageOptions {
    void declare(Options& options, Settings& settings) {
      StageOptions::declare(options, settings);
      options.push_back({.flags = "OP",
                         .target = &op,
                         .help = "A name, or a query that picks one op",
                         .is_required = true});
      add_shapes(options, settings);
    }
    std::string op;
  };

  ShowAnswer(const Given& given, Context& context) {
    const Stage stage = context.open_stage(given);
    context.read(stage);
    shapes_ = stage.workspace->shapes(stage.index);
    const ir::Module& module = shapes_->module();
    const std::vector<ir::OpId> ops = query::pick_some(module, given.op);
    if (ops.size() > 1) {
      throw Error(
          fmt::format("'{}' picks {}; give the name of one, or its id as in id:{}; `irscope find` lists them",
                      given.op, counted(ops.size(), "op"), ops[0].index));
    }
    op_ = records::Inspector(module, shapes_->inference.types).op(ops[0], kMostTextLines);
    if (op_.source.cut) op_.source.lines.emplace_back("…");
  }

  Show data() const {
    const ir::Module& module = shapes_->module();
    const ir::Op& op = module[ir::OpId(op_.id)];
    return {op_,
            op.scope,
            module.source().location(op.offset),
            records::attr_dict(op.attrs),
            op_.operands,
            op_.results,
            op_.after,
            ir::source_lines(module, module.id(op)),
            join(op_.source.lines, "\n")};
  }

  table::Table table() const override {
    table::Table table = {{"part", "name", "value", "ops"}};
    const auto add = [&](const char* part, std::string_view name, const std::string& value,
                         const std::vector<OpRef>& ops = {}) {
      table.rows.push_back({part, std::string(name), value, ops_text(ops)});
      table.ops.push_back(list_of(ops, &OpRef::id));
    };
    const auto slot_name = [](size_t index, Str port) {
      return port.empty() ? std::to_string(index) : fmt::format("{} {}", index, port.view());
    };
    for (const records::Operand& operand : op_.operands) {
      const bool has_producer = operand.value && operand.value->producer;
      add("operand", slot_name(operand.slot, operand.port),
          operand.value ? link_text(*operand.value) : "(empty)",
          has_producer ? std::vector{*operand.value->producer} : std::vector<OpRef>());
    }
    for (size_t i = 0; i < op_.results.size(); ++i)
      add("result", slot_name(i, op_.results[i].port), link_text(op_.results[i].value), op_.results[i].users);
    if (!op_.after.empty()) add("after", "", "", op_.after);
    for (const records::Attr& attr : op_.attrs) {
      if (!attr.is_code) add("attribute", attr.name, attr.text);
    }
    for (const std::string& line : data().sources) add("source", "", line);
    return table;
  }

  void print(const Printer& printer) const override {
    printer.out << printable(fmt::format("{} at {}", ops_text({op_}), data().place)) << "\n";
    if (!op_.scope.empty()) printer.out << "in the scope " << printable(op_.scope) << "\n";
    std::string heading;
    for (const std::vector<table::Cell>& row : table().rows) {
      const std::vector<std::string> cells = list_of(row, table::cell_text);
      if (std::exchange(heading, cells[0]) != cells[0])
        printer.out << "\n" << heading << (heading == "after" ? "\n" : "s\n");
      printer.out << "  " << cells[1] << (cells[1].empty() ? "" : "  ") << cells[2];
      if (!cells[3].empty() && !cells[2].empty())
        printer.out << (heading == "result" ? ", used by " : ", from ");
      printer.out << cells[3] << "\n";
    }
    if (!op_.source.lines.empty()) printer.out << "\ntext\n  " << join(op_.source.lines, "\n  ") << "\n";
    if (!op_.code.empty()) printer.out << "\ncode\n";
    for (std::string_view line : lines_of(op_.code)) printer.out << "  " << printable(line) << "\n";
  }

 private:
  std::shared_ptr<const workspace::Inferred> shapes_;
  records::Op op_;
};

}  // namespace

Question show_question() {
  return question_for<ShowAnswer>(
      {"show", "Show one op: its attributes, operands, results, source lines and text",
       "model.onnx /layer1/Conv", std::vector<Tab>{{.name = "show", .title = "Selected op", .rank = 1}}});
}

}  // namespace irscope::questions
