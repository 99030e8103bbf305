#include "diff/code.h"

#include <map>

#include "base/hash.h"

namespace irscope::diff {
namespace {

/// Beyond this many pairs of lines, all lines between the first and the last difference count as changed.
constexpr size_t kMostLinePairs = 4'000'000;

struct Statement {
  CodeLine line;
  uint64_t shape_hash = 0;  // Covers all but the names of the variables.
  std::vector<std::string_view> variables;
  size_t bound = 0;  // The first so many variables are new ones.
};

/// Returns the offset before which the variables of a line are bound by it.
size_t end_of_bindings(std::string_view line) {
  if (trim(line).starts_with("for ")) return contains(line, " in ") ? line.find(" in ") : 0;
  const size_t equals = line.find(" = ");
  const size_t end = std::min(equals, line.find(':'));
  return equals != std::string_view::npos && line.find_first_of("[(") > end ? end : 0;
}

Statement statement_of(CodeLine line, const ir::CodeSyntax& syntax) {
  const std::string_view text = line.text;
  const size_t bindings = syntax.has_single_assignment ? end_of_bindings(text) : 0;
  Statement statement = {line};
  std::string shape;
  for (size_t at = 0; at < text.size();) {
    size_t end = std::max(kIdentifierChars.skip(text, at), at + 1);
    if (text[at] == '"') end = std::min(text.find('"', at + 1), text.size() - 1) + 1;
    const std::string_view word = text.substr(at, end - at);
    const bool is_name = kIdentifierChars.has(word[0]) && !kDigitChars.has(word[0]);
    const bool is_defined = text.substr(0, at).ends_with("def ");
    const bool is_fixed =
        (at > 0 && text[at - 1] == '.') || (end < text.size() && contains("(=", text.substr(end, 1)));
    if (is_name && (is_defined || (!is_fixed && syntax.is_variable(word)))) {
      shape += '\0';
      statement.variables.push_back(word);
      statement.bound += at < bindings ? 1 : 0;
    } else {
      shape += word;
    }
    at = end;
  }
  statement.shape_hash = hash_bytes(shape);
  return statement;
}

std::vector<Statement> statements_of(std::string_view code, const ir::CodeSyntax& syntax,
                                     std::string& annotations) {
  std::vector<Statement> statements;
  for (size_t number = 1; !code.empty(); ++number) {
    const std::string_view line = take_line(code);
    if (syntax.is_annotation(trim(line))) {
      annotations.append(annotations.empty() ? "" : " ").append(trim(line));
    } else if (!trim(line).empty()) {
      statements.push_back(statement_of({number, line}, syntax));
    }
  }
  return statements;
}

/// Returns a longest common subsequence, by the shapes of the lines.
std::vector<std::pair<size_t, size_t>> aligned(const std::vector<Statement>& a,
                                               const std::vector<Statement>& b) {
  const auto is_alike = [&](size_t i, size_t j) { return a[i].shape_hash == b[j].shape_hash; };
  std::vector<std::pair<size_t, size_t>> pairs;
  size_t head = 0;
  for (; head < std::min(a.size(), b.size()) && is_alike(head, head); ++head) pairs.emplace_back(head, head);
  size_t tail = 0;
  while (head + tail < std::min(a.size(), b.size()) && is_alike(a.size() - 1 - tail, b.size() - 1 - tail))
    ++tail;
  const size_t rows = a.size() - head - tail;
  const size_t columns = b.size() - head - tail;
  if (rows > 0 && columns <= kMostLinePairs / rows) {
    std::vector<uint32_t> lengths((rows + 1) * (columns + 1));
    const auto length = [&](size_t i, size_t j) -> uint32_t& { return lengths[i * (columns + 1) + j]; };
    for (size_t i = rows; i-- > 0;) {
      for (size_t j = columns; j-- > 0;)
        length(i, j) = is_alike(head + i, head + j) ? length(i + 1, j + 1) + 1
                                                    : std::max(length(i + 1, j), length(i, j + 1));
    }
    for (size_t i = 0, j = 0; i < rows && j < columns;) {
      if (is_alike(head + i, head + j)) {
        pairs.emplace_back(head + i++, head + j++);
      } else {
        ++(length(i + 1, j) >= length(i, j + 1) ? i : j);
      }
    }
  }
  for (; tail > 0; --tail) pairs.emplace_back(a.size() - tail, b.size() - tail);
  return pairs;
}

/// A one-to-one mapping between the old and the new names of variables.
class Renaming {
 public:
  /// Returns whether two lines of one shape use corresponding variables, and takes in those that are new.
  bool fits(const Statement& a, const Statement& b) {
    bool is_same = a.variables.size() == b.variables.size();
    const size_t count = is_same ? a.variables.size() : 0;
    for (size_t i = a.bound; i < count; ++i) {
      const auto forwards = forwards_.find(a.variables[i]);
      const auto backwards = backwards_.find(b.variables[i]);
      if (forwards == forwards_.end() && backwards == backwards_.end()) {
        bind(a.variables[i], b.variables[i]);
      } else if (forwards == forwards_.end() || backwards == backwards_.end() ||
                 forwards->second != b.variables[i] || backwards->second != a.variables[i]) {
        is_same = false;
      }
    }
    for (size_t i = 0; i < std::min(a.bound, count); ++i) bind(a.variables[i], b.variables[i]);
    return is_same;
  }

 private:
  void bind(std::string_view before, std::string_view after) {
    forwards_[before] = after;
    backwards_[after] = before;
  }

  std::map<std::string_view, std::string_view> forwards_;
  std::map<std::string_view, std::string_view> backwards_;
};

}  // namespace

CodeChange compare_code(std::string_view before, std::string_view after, const ir::CodeSyntax& syntax) {
  CodeChange change;
  const std::vector<Statement> a = statements_of(before, syntax, change.annotations[0]);
  const std::vector<Statement> b = statements_of(after, syntax, change.annotations[1]);
  std::vector<bool> is_old_kept(a.size());
  std::vector<bool> is_new_kept(b.size());
  Renaming renaming;
  for (const auto& [i, j] : aligned(a, b)) is_old_kept[i] = is_new_kept[j] = renaming.fits(a[i], b[j]);
  for (size_t i = 0; i < a.size(); ++i) {
    if (!is_old_kept[i]) change.removed.push_back(a[i].line);
  }
  for (size_t j = 0; j < b.size(); ++j) {
    if (!is_new_kept[j]) change.added.push_back(b[j].line);
  }
  return change;
}

}  // namespace irscope::diff
