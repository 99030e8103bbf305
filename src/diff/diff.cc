#include "diff/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "diff/details.h"
#include "diff/matchers.h"
#include "diff/patterns.h"

namespace irscope::diff {
namespace {

Kind kind_of(const Change& change) {
  const size_t before = change.before.size();
  const size_t after = change.after.size();
  if (before == 0 || after == 0) return before == 0 ? Kind::Added : Kind::Removed;
  if (before == 1 && after == 1) return change.details.empty() ? Kind::Same : Kind::Changed;
  return after == 1 ? Kind::Fused : before == 1 ? Kind::Split : Kind::Rewritten;
}

class Differ {
 public:
  Differ(const Graph& before, const Graph& after, const Options& options)
      : mapping_(match(before, after)), comparer_(mapping_, options) {}

  Diff run() {
    // In the order of the later graph, with what it lacks at the end.
    std::vector<bool> is_done(mapping_.matches().size());
    for (Side side : {1, 0}) {
      for (uint32_t node = 0; node < mapping_.graph(side).size(); ++node) {
        const uint32_t index = mapping_.match_of(side, node);
        if (index == kNone) {
          add_free(side, node);
        } else if (!is_done[index]) {
          is_done[index] = true;
          add_match(index);
        }
      }
    }
    std::ranges::move(comparer_.model_details(), std::back_inserter(diff_.boundary));
    diff_.unseen_weights = comparer_.unseen_weights();
    diff_.patterns = patterns_of(diff_, mapping_.graph(0), mapping_.graph(1));
    return std::move(diff_);
  }

 private:
  void add(Change change) {
    change.kind = kind_of(change);
    const bool is_plain_syntax =
        change.kind == Kind::Same && mapping_.graph(0)[change.before[0].index].op->is_syntax;
    if (!is_plain_syntax) diff_.changes.push_back(std::move(change));
  }

  void add_free(Side side, uint32_t node) {
    const Graph& graph = mapping_.graph(side);
    const Node& it = graph[node];
    if (it.kind == Node::Kind::Op) {
      Change change;
      (side == 0 ? change.before : change.after).emplace_back(node);
      if (const uint32_t twin = mapping_.identity(side, node); twin != kNone)
        change.twin = ir::OpId(mapping_.matches()[twin].nodes[1 - side].back());
      add(std::move(change));
    } else if (it.kind == Node::Kind::Output ||
               (it.kind == Node::Kind::Leaf && it.value->role == ir::ValueRole::Input)) {
      Detail detail = {Aspect::Operand, it.kind == Node::Kind::Output ? "graph output" : "graph input"};
      (side == 0 ? detail.before : detail.after) = graph.describe(node);
      diff_.boundary.push_back(std::move(detail));
    }
  }

  void add_match(uint32_t index) {
    const Match& match = mapping_.matches()[index];
    if (match.is_pair() && mapping_.graph(0)[match.nodes[0][0]].op == nullptr) {
      const Node& before = mapping_.graph(0)[match.nodes[0][0]];
      if (before.kind == Node::Kind::Leaf)
        diff_.leaves.emplace_back(before.value, mapping_.graph(1)[match.nodes[1][0]].value);
      std::ranges::move(comparer_.boundary_details(index), std::back_inserter(diff_.boundary));
      return;
    }
    Change change{.reason = match.reason};
    for (uint32_t node : match.nodes[0]) change.before.emplace_back(node);
    for (uint32_t node : match.nodes[1]) change.after.emplace_back(node);
    if (match.has_both_sides())
      change.details = match.is_pair() ? comparer_.op_details(index) : comparer_.rewrite_details(index);
    if (match.is_pair() && match.reason == Reason::Kernel) keep_what_a_kernel_shows(index, change.details);
    add(std::move(change));
  }

  /// A kernel has its scalars built in and its operands in other slots, so only its data can be compared.
  void keep_what_a_kernel_shows(uint32_t index, std::vector<Detail>& details) {
    std::erase_if(details, [](const Detail& it) {
      return it.aspect == Aspect::Operand || it.aspect == Aspect::Region;
    });
    std::ranges::move(comparer_.rewrite_details(index), std::back_inserter(details));
  }

  Mapping mapping_;
  Comparer comparer_;
  Diff diff_;
};

}  // namespace

Diff compare(const Graph& before, const Graph& after, const Options& options) {
  return Differ(before, after, options).run();
}

std::string Detail::text() const {
  const bool is_said = aspect == Aspect::Operand && !where.empty();
  const std::string what = !key.empty() ? key : is_said ? "" : std::string(name_of(aspect));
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
  constexpr std::array kNames = {"type",    "attribute", "annotation", "dtype", "shape",  "layout", "weight",
                                 "operand", "control",   "stream",     "place", "region", "name"};
  return kNames[static_cast<size_t>(aspect)];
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
                                 "structure, as one of several alike",
                                 "their place between matched ops",
                                 "the name, result, operand or weights that it took over",
                                 "the constant that stands in their place"};
  return kNames[static_cast<size_t>(reason)];
}

}  // namespace irscope::diff
