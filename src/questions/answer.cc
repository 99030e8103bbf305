#include "questions/answer.h"

#include <fmt/core.h>

namespace irscope::questions {
namespace {

constexpr size_t kLongestBriefText = 44;
constexpr size_t kMaxOpsNamed = 12;

}  // namespace

void Printer::table(table::Table rows) const {
  if (!rows.rows.empty()) rows.drop_empty_columns();
  table::write_text(rows, out);
}

void Printer::brief_table(table::Table rows) const {
  for (std::vector<table::Cell>& row : rows.rows) {
    for (table::Cell& cell : row) {
      if (auto* text = std::get_if<std::string>(&cell)) *text = elide(*text, kLongestBriefText);
    }
  }
  table(std::move(rows));
}

std::string Printer::tinted(diff::Kind kind, std::string_view text) const {
  if (!has_colour || kind == diff::Kind::Same) return printable(text);
  static const ir::WordTable<int> kAnsiColours = {
      {31, "removed"}, {32, "added"}, {35, "fused split rewritten"}, {36, "changed"}};
  return fmt::format("\x1b[{}m{}\x1b[0m", kAnsiColours[diff::name_of(kind)], printable(text));
}

void Answer::print(const Printer& printer) const {
  if (const std::vector<std::string> lines = figures(); !lines.empty())
    printer.out << join(lines, "\n") << "\n\n";
  printer.table(table());
}

void Rows::write(JsonWriter& json) const {
  table::write_json(table, json, [&](size_t row) {
    if (!lists_ops) return;
    std::vector<OpRef> ops =
        list_of(table.ops[row], [&](uint32_t op) { return ref_of(*module, ir::OpId(op)); });
    if (row < other_ops.size()) ops.insert(ops.end(), other_ops[row].begin(), other_ops[row].end());
    write_field("ops", ops, json);
  });
}

NamedOp named_op(const ir::Module& module, ir::OpId op) {
  return {op.index, module[op].name.string(), module[op].type.string()};
}

std::string results_text(const ir::Module& module, const ir::Op& op,
                         std::span<const ir::Type* const> inferred) {
  std::vector<std::string> types;
  for (ir::ValueId id : op.results) {
    const ir::Type* type = inferred.empty() ? module[id].type : inferred[id.index];
    if (type != nullptr) types.push_back(ir::type_text(type));
  }
  return elide(join(types, ", "), 80);
}

std::string ops_text(const std::vector<OpRef>& ops) {
  std::vector<std::string> texts;
  for (const OpRef& op : std::span(ops).first(std::min(ops.size(), kMaxOpsNamed))) {
    texts.push_back(op.name.empty() ? fmt::format("{} id:{}", op.type, op.id)
                                    : fmt::format("{} ({})", op.name, op.type));
  }
  if (ops.size() > texts.size()) texts.push_back(fmt::format("{} more", ops.size() - texts.size()));
  return join(texts, " + ");
}

std::string sides_text(const std::vector<OpRef>& before, const std::vector<OpRef>& after) {
  std::string old_text = ops_text(before);
  const std::string new_text = ops_text(after);
  if (old_text == new_text) return old_text;
  return before.empty() || after.empty() ? old_text + new_text : old_text + " → " + new_text;
}

}  // namespace irscope::questions
