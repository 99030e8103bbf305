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

}  // namespace

std::string Formulas::head_of(const Computation& body, const Instruction& it, size_t depth) {
  std::vector<std::string> notes;
  for (const Setting& setting : it.settings) {
    if (!ir::is_among(setting.name, "backend_config sharding frontend_attributes origin kind"))
      notes.emplace_back(setting.text);
  }
  for (const Callee& callee : it.callees)
    notes.push_back(callee.computation == kNone ? "?" : of(callee.computation, depth + 1));
  // A type is spelled out unless it is a truth value, or a scalar like one that the computation takes.
  const auto has_its_dtype = [&](const Instruction* parameter) {
    return parameter->type->dtype == it.type->dtype;
  };
  const bool is_usual = it.type->dtype == "bool" || it.type->dtype.empty() ||
                        std::ranges::any_of(body.parameters, has_its_dtype);
  if (it.opcode.ends_with("convert") || !is_usual) notes.push_back(it.type->dtype.string());
  if (!it.type->dims.empty()) notes.push_back(ir::shape_text(it.type));
  return notes.empty() ? std::string(it.opcode) : fmt::format("{}[{}]", it.opcode, join(notes, " "));
}

std::string Formulas::term_of(const Computation& body, const Instruction& it, const Terms& terms,
                              size_t depth) {
  if (it.opcode == "parameter") return fmt::format("p{}", it.literal);
  if (it.opcode == "constant") return std::string(it.literal);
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
