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

/// The changes in which one trait has the same hash.
struct Group {
  const Trait* example = nullptr;  ///< Null if the trait is as the old ops had it.
  std::vector<uint32_t> changes;
};

/// The ops that play the same role in the changes of one pattern.
struct Role {
  std::string_view title;
  std::vector<uint32_t> changes;
  std::map<std::string, std::map<uint64_t, Group>> traits;  ///< By the trait's name, and then by its hash.
};

void add_traits(const NewOp& op, uint32_t change, Role& role) {
  // If two ops of one change play the same role, the first stands for both.
  if (!role.changes.empty() && role.changes.back() == change) return;
  role.title = op.title;
  role.changes.push_back(change);
  const auto add = [&](const std::string& name, const Trait& trait) {
    if (trait.variant_hash == 0) return;
    Group& group = role.traits[name][trait.variant_hash];
    group.example = &trait;
    if (group.changes.empty() || group.changes.back() != change) group.changes.push_back(change);
  };
  for (size_t i = 0; i < op.operands.size(); ++i) add(fmt::format("operand {}", i), op.operands[i]);
  for (const Trait& trait : op.attributes) add(trait.key, trait);
  for (const Trait& trait : op.results) add("its result", trait);
  for (const Trait& trait : op.context) add("its result", trait);
}

std::string value_of(const Group& group) {
  if (group.example == nullptr || group.example->is_wiring) return "";
  return group.example->summary.empty() ? group.example->value : group.example->summary;
}

std::string clause_of(const std::string& name, const Group& outlier, const Group& usual, bool is_rewrite) {
  const std::string other = value_of(usual).empty() ? ""
                                                    : fmt::format(" ({} in {})", value_of(usual),
                                                                  counted(usual.changes.size(), "other"));
  if (!value_of(outlier).empty()) return fmt::format("{} is {}{}", name, value_of(outlier), other);
  if (outlier.example != nullptr && outlier.example->is_wiring)
    return fmt::format("{} comes from elsewhere{}", name, other);
  return fmt::format("{} {}{}", name, is_rewrite ? "is as the old ops had it" : "has its default", other);
}

class VariantFinder {
 public:
  VariantFinder(const Diff& diff, const Pattern& pattern)
      : pattern_(pattern), is_rewrite_(!diff.changes[pattern.changes[0]].before.empty()) {
    for (uint32_t index : pattern.changes) {
      const Change& change = diff.changes[index];
      for (const NewOp& op : change.made_of) {
        if (op.role_hash == 0 || op.is_minor) continue;
        add_traits(op, index, roles_[{op.role_hash, op.operands.size()}]);
        for (const Trait& trait : op.attributes) ++attribute_counts_[trait.variant_hash];
      }
      for (const Replacement& replacement : change.replacements) {
        if (replacement.role_hash == 0 || replacement.variant_hash == 0) continue;
        std::vector<uint32_t>& changes =
            replacements_[replacement.role_hash][replacement.variant_hash].changes;
        if (changes.empty() || changes.back() != index) changes.push_back(index);
      }
    }
    for (auto& [role_hash, role] : roles_) {
      for (auto& [name, groups] : role.traits) {
        if (!name.starts_with("operand ")) add_the_rest(role, groups);
        each_outlier(groups, [&, &name = name, &role = role](const Group& outlier, const Group& usual) {
          clauses_[{outlier.changes, std::string(role.title)}].push_back(
              clause_of(name, outlier, usual, is_rewrite_));
        });
      }
    }
    for (auto& [role_hash, groups] : replacements_) {
      each_outlier(groups, [&](const Group& outlier, const Group& /*usual*/) {
        clauses_[{outlier.changes, "its users"}].emplace_back("another value takes the old one's place");
      });
    }
  }

  /// Returns the variants, with the rarest first.
  std::vector<Pattern> patterns() {
    std::vector<Pattern> variants;
    for (auto& [key, clauses] : clauses_) {
      if (key.first.size() == pattern_.changes.size()) continue;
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
    std::ranges::stable_sort(variants, {},
                             [](const Pattern& variant) { return std::pair(variant.count, variant.text); });
    variants.resize(std::min(variants.size(), kMostVariants));
    return variants;
  }

 private:
  /// Adds a group for the changes that have the op but not the trait.
  static void add_the_rest(const Role& role, std::map<uint64_t, Group>& groups) {
    std::vector<uint32_t> listed;
    for (const auto& [variant_hash, group] : groups)
      std::ranges::copy(group.changes, std::back_inserter(listed));
    std::ranges::sort(listed);
    Group rest;
    std::ranges::set_difference(role.changes, listed, std::back_inserter(rest.changes));
    if (!rest.changes.empty()) groups[0] = std::move(rest);
  }

  template <class Visit>
  void each_outlier(const std::map<uint64_t, Group>& groups, Visit visit) const {
    const Group* usual = nullptr;
    size_t total = 0;
    for (const auto& [variant_hash, group] : groups) {
      total += group.changes.size();
      // Between groups of one size, the value that is more common among the other roles is the usual one.
      const auto merit = [&](const Group& candidate) {
        const auto found =
            attribute_counts_.find(candidate.example != nullptr ? candidate.example->variant_hash : 0);
        const size_t count = found != attribute_counts_.end() && found->first != 0 ? found->second : 0;
        return std::tuple(candidate.changes.size(), count > candidate.changes.size() ? count : 0,
                          ~candidate.changes[0]);
      };
      if (usual == nullptr || merit(group) > merit(*usual)) usual = &group;
    }
    const bool has_majority = 2 * usual->changes.size() > total;
    // Ops that were only added need not agree, so they have outliers only if many of them do agree.
    if (is_rewrite_ ? groups.size() > kMostValues && !has_majority : !has_majority || total < kManyAdded)
      return;
    for (const auto& [variant_hash, group] : groups) {
      if (&group != usual) visit(group, *usual);
    }
  }

  const Pattern& pattern_;
  bool is_rewrite_;
  std::map<uint64_t, size_t> attribute_counts_;        // By variant hash, over all roles.
  std::map<std::pair<uint64_t, size_t>, Role> roles_;  // By role hash and number of operands.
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
