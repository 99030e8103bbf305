#include "formats/xla/formulas.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"

namespace irscope::formats::xla {
namespace {

constexpr size_t kLongestFormula = 200;

std::string cut_formula(std::string text) {
  if (text.size() <= kLongestFormula) return text;
  return fmt::format("{}… #{:08x}", text.substr(0, kLongestFormula - 20), hash_bytes(text) >> 32);
}

/// A dtype is spelled out unless it is that of a truth value, or one that the computation takes.
bool has_usual_dtype(const Computation& body, const Instruction& instruction) {
  const Str dtype = instruction.type->dtype;
  return dtype == "bool" || dtype.empty() ||
         std::ranges::any_of(body.parameters,
                             [&](const Instruction* parameter) { return parameter->type->dtype == dtype; });
}

}  // namespace

std::string Formulas::head_of(const Computation& body, const Instruction& it, size_t depth) {
  std::vector<std::string> notes;
  for (const Setting& setting : it.settings) {
    if (!ir::is_among(setting.name, "backend_config sharding frontend_attributes origin kind"))
      notes.emplace_back(setting.text);
  }
  for (const Callee& callee : it.callees)
    notes.push_back(callee.computation == kNone ? "?" : of(callee.computation, depth + 1));
  if (it.opcode.ends_with("convert") || !has_usual_dtype(body, it)) notes.push_back(it.type->dtype.string());
  if (!it.type->dims.empty()) notes.push_back(ir::shape_text(it.type));
  return notes.empty() ? std::string(it.opcode) : fmt::format("{}[{}]", it.opcode, join(notes, " "));
}

std::string Formulas::term_of(const Computation& body, const Instruction& it, const Terms& terms,
                              size_t depth) {
  if (it.opcode == "parameter") return fmt::format("p{}", it.literal);
  if (it.opcode == "constant")
    return has_usual_dtype(body, it) ? std::string(it.literal)
                                     : fmt::format("{}:{}", it.literal, it.type->dtype.view());
  std::vector<std::string> operands;
  for (std::string_view name : it.operands) {
    const auto found = terms.find(name);
    operands.push_back(found == terms.end() ? "?" : found->second);
  }
  return fmt::format("{}({})", head_of(body, it, depth), join(operands, ", "));
}

const std::string& Formulas::of(uint32_t computation, size_t depth) {
  if (has(computation)) return lines_[computation];
  lines_[computation] = "?";  // For one that reaches itself.
  const Computation& body = program_.computations[computation];
  if (body.instructions.empty() || depth > kMaxNesting / 10) return lines_[computation];
  Terms terms;
  for (const Instruction& it : body.instructions)
    terms[it.name] = cut_formula(term_of(body, it, terms, depth));
  const Instruction& root = body.instructions[body.root];
  const std::string& line = terms[root.name];
  const bool is_plain = line == fmt::format("{}(p0, p1)", root.opcode);
  return lines_[computation] = is_plain ? std::string(root.opcode) : line.empty() ? "?" : line;
}

}  // namespace irscope::formats::xla
