#include "ir/dialect.h"

#include "base/text.h"
#include "ir/memory_plan.h"

namespace irscope::ir {

std::string_view Dialect::title_of(const Op& op) const { return title(op.type); }

std::optional<uint32_t> Dialect::shared_operand(const Module& module, const Op& op) const {
  for (uint32_t slot = 0; slot < op.operands.size() && op.kind != OpKind::Call; ++slot) {
    if (op.operands[slot].value && access(module, op, slot).is_aliased) return slot;
  }
  return std::nullopt;
}

std::vector<Allocation> Dialect::allocations(const Module& /*module*/) const { return {}; }

bool is_among(std::string_view word, std::string_view words) {
  if (word.empty() || contains(word, " ")) return false;
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

}  // namespace irscope::ir
