#include "ir/dialect.h"

#include "base/text.h"
#include "ir/module.h"

namespace irscope::ir {

std::string_view Dialect::title_of(const Op& op) const { return title(op.type); }

KindTable::KindTable(std::initializer_list<std::pair<OpKind, std::string_view>> groups) {
  for (const auto& [kind, types] : groups) {
    for (std::string_view type : split(types, ' ')) kinds_.emplace(type, kind);
  }
}

OpKind KindTable::operator[](std::string_view type) const {
  const auto found = kinds_.find(type);
  return found == kinds_.end() ? OpKind::Unknown : found->second;
}

bool is_among(std::string_view word, std::string_view words) {
  if (word.empty() || contains(word, " ")) return false;
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

}  // namespace irscope::ir
