#include "diff/variants.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace irscope::diff {
namespace {

/// A trait with more values than this varies by its nature, unless most changes have the same one.
constexpr size_t kMostValues = 3;
constexpr size_t kManyAdded = 6;
constexpr size_t kMostVariants = 6;
constexpr size_t kMostClauses = 3;

/// The changes in which one trait has one gist.
struct Group {
  const Trait* example = nullptr;  ///< Null for those in which it is as the old ops had it.
  std::vector<uint32_t> changes;
};

/// The ops that play one part in like changes.
struct Part {
  std::string_view title;
  std::vector<uint32_t> changes;
  std::map<std::string, std::map<uint64_t, Group>> traits;  ///< By what they are of, and by gist.
};

void add_traits(const NewOp& op, uint32_t change, Part& part) {
  // Two ops of one change may play the same part, and then the first stands for both.
  if (!part.changes.empty() && part.changes.back() == change) return;
  part.title = op.title;
  part.changes.push_back(change);
  const auto add = [&](const std::string& name, const Trait& trait) {
    if (trait.gist == 0) return;
    Group& group = part.traits[name][trait.gist];
    group.example = &trait;
    if (group.changes.empty() || group.changes.back() != change) group.changes.push_back(change);
  };
  for (size_t i = 0; i < op.operands.size(); ++i) add(fmt::format("operand {}", i), op.operands[i]);
  for (const Trait& trait : op.attributes) add(trait.key, trait);
  for (const Trait& trait : op.results) add("its result", trait);
  for (const Trait& trait : op.context) add("its result", trait);
}

std::string clause_of(const std::string& name, const Group& odd, const Group& usual, bool is_rewrite) {
  const auto value_of = [](const Group& group) -> std::string {
    if (group.example == nullptr) return "";
    return group.example->is_wiring         ? ""
           : group.example->summary.empty() ? group.example->value
                                            : group.example->summary;
  };
  const bool is_wiring = odd.example != nullptr && odd.example->is_wiring;
  const std::string other = value_of(usual).empty() ? ""
                                                    : fmt::format(" ({} in {})", value_of(usual),
                                                                  counted(usual.changes.size(), "other"));
  if (!value_of(odd).empty()) return fmt::format("{} is {}{}", name, value_of(odd), other);
  return fmt::format("{} {}{}", name,
                     is_wiring    ? "comes from elsewhere"
                     : is_rewrite ? "is as the old ops had it"
                                  : "has its default",
                     other);
}

class VariantFinder {
 public:
  VariantFinder(const Diff& diff, const Pattern& pattern)
      : pattern_(pattern), is_rewrite_(!diff.changes[pattern.changes[0]].before.empty()) {
    for (uint32_t index : pattern.changes) {
      const Change& change = diff.changes[index];
      for (const NewOp& op : change.made_of) {
        if (op.position != 0 && !op.is_minor)
          add_traits(op, index, parts_[{op.position, op.operands.size()}]);
      }
      for (const Replacement& it : change.replacements) {
        if (it.position == 0 || it.gist == 0) continue;
        std::vector<uint32_t>& changes = replacements_[it.position][it.gist].changes;
        if (changes.empty() || changes.back() != index) changes.push_back(index);
      }
    }
    for (auto& [position, part] : parts_) {
      for (auto& [name, groups] : part.traits) {
        if (!name.starts_with("operand ")) add_the_rest(part, groups);
        each_odd_group(groups, [&, &name = name, &part = part](const Group& odd, const Group& usual) {
          clauses_[{odd.changes, std::string(part.title)}].push_back(
              clause_of(name, odd, usual, is_rewrite_));
        });
      }
    }
    for (auto& [position, groups] : replacements_) {
      each_odd_group(groups, [&](const Group& odd, const Group& /*usual*/) {
        clauses_[{odd.changes, "its users"}].emplace_back("another value takes the old one's place");
      });
    }
  }

  /// The rarest first.
  std::vector<Pattern> patterns() {
    std::vector<Pattern> variants;
    for (auto& [key, clauses] : clauses_) {
      clauses.erase(std::ranges::unique(clauses).begin(), clauses.end());
      if (clauses.size() > kMostClauses) {
        clauses[kMostClauses - 1] = fmt::format("{} more", clauses.size() - kMostClauses + 1);
        clauses.resize(kMostClauses);
      }
      variants.push_back(
          {.text = fmt::format("of those {}, {}: {}", with_commas(static_cast<int64_t>(pattern_.count)),
                               key.second, join(clauses, "; ")),
           .count = key.first.size(),
           .changes = key.first,
           .is_variant = true});
    }
    std::ranges::stable_sort(variants, {}, [](const Pattern& it) { return std::pair(it.count, it.text); });
    variants.resize(std::min(variants.size(), kMostVariants));
    return variants;
  }

 private:
  /// The changes that have the op and not the trait are a group too.
  static void add_the_rest(const Part& part, std::map<uint64_t, Group>& groups) {
    std::vector<uint32_t> listed;
    for (const auto& [gist, group] : groups) std::ranges::copy(group.changes, std::back_inserter(listed));
    std::ranges::sort(listed);
    Group rest;
    std::ranges::set_difference(part.changes, listed, std::back_inserter(rest.changes));
    if (!rest.changes.empty()) groups[0] = std::move(rest);
  }

  template <class Visit>
  void each_odd_group(const std::map<uint64_t, Group>& groups, Visit visit) const {
    const Group* usual = nullptr;
    size_t total = 0;
    for (const auto& [gist, group] : groups) {
      total += group.changes.size();
      const auto merit = [](const Group& it) { return std::pair(it.changes.size(), ~it.changes[0]); };
      if (usual == nullptr || merit(group) > merit(*usual)) usual = &group;
    }
    const bool has_majority = 2 * usual->changes.size() > total;
    // Nothing says that ops which were only added should agree, unless many of them do.
    if (is_rewrite_ ? groups.size() > kMostValues && !has_majority : !has_majority || total < kManyAdded)
      return;
    for (const auto& [gist, group] : groups) {
      if (&group != usual) visit(group, *usual);
    }
  }

  const Pattern& pattern_;
  bool is_rewrite_;
  std::map<std::pair<uint64_t, size_t>, Part> parts_;  // By position and count of operands.
  std::map<uint64_t, std::map<uint64_t, Group>> replacements_;
  std::map<std::pair<std::vector<uint32_t>, std::string>, std::vector<std::string>> clauses_;
};

}  // namespace

std::vector<Pattern> variants_of(const Diff& diff, const Pattern& pattern) {
  return pattern.changes.size() < 2 || diff.changes[pattern.changes[0]].twin
             ? std::vector<Pattern>()
             : VariantFinder(diff, pattern).patterns();
}

}  // namespace irscope::diff
