#include "cli/changes.h"

#include <fmt/core.h>

#include "base/text.h"

namespace irscope::cli {
namespace {

constexpr size_t kMaxOpsNamed = 12;

}  // namespace

std::string ops_text(const Ops& ops) {
  std::vector<std::string> texts;
  for (const series::OpRef& op : std::span(ops).first(std::min(ops.size(), kMaxOpsNamed))) {
    texts.push_back(op.name.empty() ? fmt::format("{} id:{}", op.type, op.id)
                                    : fmt::format("{} ({})", op.name, op.type));
  }
  if (ops.size() > texts.size()) texts.push_back(fmt::format("{} more", ops.size() - texts.size()));
  return join(texts, " + ");
}

std::string sides_text(const Ops& before, const Ops& after) {
  std::string old_text = ops_text(before);
  const std::string new_text = ops_text(after);
  if (old_text == new_text) return old_text;
  return before.empty() || after.empty() ? old_text + new_text : old_text + " → " + new_text;
}

std::string tinted(const Console& console, diff::Kind kind, std::string_view text) {
  if (!console.has_colour || kind == diff::Kind::Same) return printable(text);
  const int code = kind == diff::Kind::Added     ? 32
                   : kind == diff::Kind::Removed ? 31
                   : kind == diff::Kind::Changed ? 36
                                                 : 35;
  return fmt::format("\x1b[{}m{}\x1b[0m", code, printable(text));
}

}  // namespace irscope::cli
