#include "diff/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "diff/checker/checker.h"
#include "diff/exceptions.h"
#include "diff/matchers.h"
#include "diff/patterns.h"

namespace irscope::diff {
namespace {

Kind kind_of(const Change& change) {
  const size_t before = change.before.size();
  const size_t after = change.after.size();
  if (before == 0 || after == 0) return before == 0 ? Kind::Added : Kind::Removed;
  if (before == 1 && after == 1) return change.details.empty() ? Kind::Same : Kind::Changed;
  if (after == 1) return Kind::Fused;
  return before == 1 ? Kind::Split : Kind::Rewritten;
}

/// Returns one change for each match of ops and for each free op. They are in the order of the later graph,
/// followed by the ops that only the earlier graph has.
std::vector<Change> changes_of(const Mapping& mapping) {
  std::vector<Change> changes;
  changes.reserve(mapping.matches().size());
  std::vector<bool> is_listed(mapping.matches().size());
  for (Side side : {1, 0}) {
    for (uint32_t node = 0; node < mapping.graph(side).size(); ++node) {
      const uint32_t index = mapping.match_of(side, node);
      if (mapping.graph(side)[node].kind != Node::Kind::Op || (index != kNone && is_listed[index])) continue;
      Change& change = changes.emplace_back();
      if (index == kNone) {
        (side == 0 ? change.before : change.after).emplace_back(node);
        if (const uint32_t twin = mapping.identity(side, node); twin != kNone) {
          const uint32_t other = mapping.matches()[twin].nodes[1 - side].back();
          if (mapping.graph(1 - side)[other].op != nullptr) change.twin = ir::OpId(other);
        }
        continue;
      }
      is_listed[index] = true;
      const Match& match = mapping.matches()[index];
      change.reason = match.reason;
      for (uint32_t op : match.nodes[0]) change.before.emplace_back(op);
      for (uint32_t op : match.nodes[1]) change.after.emplace_back(op);
    }
  }
  return changes;
}

std::vector<std::pair<const ir::Value*, const ir::Value*>> leaves_of(const Mapping& mapping) {
  std::vector<std::pair<const ir::Value*, const ir::Value*>> leaves;
  for (const Match& match : mapping.matches()) {
    if (!match.is_pair() || mapping.graph(0)[match.nodes[0][0]].kind != Node::Kind::Leaf) continue;
    leaves.emplace_back(mapping.graph(0)[match.nodes[0][0]].value, mapping.graph(1)[match.nodes[1][0]].value);
  }
  return leaves;
}

std::string line_of(const NewOp& op, bool in_full) {
  const auto texts = [&](const std::vector<Trait>& traits, std::string_view sign,
                         std::vector<std::string>& all) {
    for (const Trait& trait : traits) {
      if (in_full || !trait.is_minor)
        all.push_back(trait.key.empty() ? trait.value : trait.key + std::string(sign) + trait.value);
    }
  };
  std::vector<std::string> arguments;
  std::vector<std::string> results;
  texts(op.operands, "=", arguments);
  texts(op.attributes, "=", arguments);
  texts(op.results, "=", results);
  std::vector<std::string> parts = {fmt::format("{}({}){}{}", op.title, join(arguments, ", "),
                                                results.empty() ? "" : " → ", join(results, ", "))};
  texts(op.context, " ", parts);
  return join(parts, "; ");
}

Diff diff_of(const Mapping& mapping, const Options& options) {
  const Graph& before = mapping.graph(0);
  const Graph& after = mapping.graph(1);
  Diff diff = {.changes = changes_of(mapping),
               .leaves = leaves_of(mapping),
               .is_partial = before.module().is_partial() || after.module().is_partial()};
  check(mapping, options, diff);
  for (Change& change : diff.changes) change.kind = kind_of(change);
  const auto is_same_syntax = [&](const Change& change) {
    return change.kind == Kind::Same && before.module()[change.before[0]].is_syntax;
  };
  for (const Change& change : diff.changes) {
    if (is_same_syntax(change)) diff.same_syntax.emplace_back(change.before[0], change.after[0]);
  }
  std::erase_if(diff.changes, is_same_syntax);
  summarise(diff, before, after);
  diff.exceptions = exceptions_of(diff, before, after);
  return diff;
}

}  // namespace

Diff compare(const Graph& before, const Graph& after, const Options& options) {
  return diff_of(match(before, after), options);
}

Diff unchanged(const Graph& graph, const Options& options) {
  Mapping mapping(graph, graph);
  for (uint32_t node : graph.order()) mapping.pair(node, node, Reason::Structure);
  return diff_of(mapping, options);
}

std::vector<std::string> Change::recipe(bool in_full) const {
  constexpr size_t kMostLines = 8;
  constexpr size_t kMostUsers = 3;
  std::vector<std::string> lines;
  for (const NewOp& op : made_of) {
    if (in_full || !op.is_minor) lines.push_back(line_of(op, in_full));
  }
  for (const Replacement& replacement : replacements) {
    if (replacement.is_minor && !in_full) continue;
    std::vector<std::string> users = replacement.users;
    if (!in_full && users.size() > kMostUsers) {
      users.resize(kMostUsers - 1);
      users.push_back(fmt::format("{} more", replacement.users.size() - users.size()));
    }
    lines.push_back(fmt::format("{} takes the place of {} in {}", replacement.after, replacement.before,
                                join(users, ", ")));
  }
  if (!in_full && lines.size() > kMostLines) {
    lines[kMostLines - 1] = fmt::format("and {} more", lines.size() - kMostLines + 1);
    lines.resize(kMostLines);
  }
  return lines;
}

Verdict Diff::verdict() const {
  if (!is_empty()) return Verdict::Different;
  if (is_partial) return Verdict::CannotTell;
  return unseen.any() ? Verdict::SameStructure : Verdict::Same;
}

std::string verdict_text(Verdict verdict, const Unseen& unseen) {
  std::vector<std::string> parts;
  if (verdict == Verdict::Same) parts.emplace_back("no changes");
  if (verdict == Verdict::SameStructure) parts.emplace_back("no changes in structure");
  if (verdict == Verdict::CannotTell)
    parts.emplace_back("cannot tell: no changes in the part that could be read");
  if (unseen.weights > 0) parts.push_back(counted(unseen.weights, "weight") + " not compared");
  if (unseen.attribute_records > 0)
    parts.push_back("the attributes of " + counted(unseen.attribute_records, "op") + " not compared");
  return join(parts, "; ");
}

std::string Detail::text() const {
  if (aspect == Aspect::Code) {
    const auto count = [](const std::string& lines) { return lines_of(lines).size(); };
    return fmt::format("{}: {} removed, {} added", key.empty() ? "code" : key, counted(count(before), "line"),
                       count(after));
  }
  const bool where_names_aspect = aspect == Aspect::Operand && !where.empty();
  const std::string what = key.empty() && !where_names_aspect ? std::string(name_of(aspect)) : key;
  return fmt::format("{}: {} → {}", trim(where + " " + what), before.empty() ? "none" : before,
                     after.empty() ? "none" : after);
}

std::string Pattern::line() const {
  return fmt::format("{}× {}", with_commas(static_cast<int64_t>(count)), text);
}

std::string_view name_of(Kind kind) {
  constexpr std::array kNames = {"same", "changed", "added", "removed", "fused", "split", "rewritten"};
  return kNames[static_cast<size_t>(kind)];
}

std::string_view name_of(Aspect aspect) {
  constexpr std::array kNames = {"type",   "attribute", "annotation", "dtype",  "shape",   "layout",
                                 "weight", "operand",   "control",    "stream", "place",   "region",
                                 "name",   "callee",    "count",      "order",  "folding", "code"};
  return kNames[static_cast<size_t>(aspect)];
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames = {"same", "same structure", "different", "cannot tell"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string_view name_of(Reason reason) {
  constexpr std::array kNames = {"",
                                 "the origins that the compiler wrote",
                                 "the kernel's name, which spells them",
                                 "name",
                                 "the weight's contents",
                                 "structure",
                                 "a shared operand",
                                 "a shared user",
                                 "likeness, beside a rewrite",
                                 "likeness, one op further on",
                                 "the shorter diff that it gives",
                                 "structure, as one of several alike",
                                 "their place between matched ops",
                                 "the attribute, name, operand or weights that it took over",
                                 "the constant that stands in their place"};
  return kNames[static_cast<size_t>(reason)];
}

}  // namespace irscope::diff
