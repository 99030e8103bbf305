#include "diff/patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "diff/regions.h"
#include "diff/titles.h"
#include "diff/variants.h"
#include "diff/vocabulary.h"

namespace irscope::diff {
namespace {

constexpr size_t kMaxListed = 4;
constexpr size_t kLongestLine = 120;

/// The sections of the summary, in order.
enum class Rank : uint8_t { Fault, Rewrite, Move, Count, Inside, Stored, Sweep };

std::string most_frequent(const Tally& counts) {
  std::vector<std::pair<std::string, size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater<>(), &std::pair<std::string, size_t>::second);
  std::vector<std::string> words;
  for (size_t i = 0; i < std::min(ranked.size(), kMaxListed); ++i) words.push_back(ranked[i].first);
  if (ranked.size() > kMaxListed) words.push_back(fmt::format("{} more", ranked.size() - kMaxListed));
  return join(words, ", ");
}

bool has_computation(const Graph& graph, const std::vector<ir::OpId>& ops) {
  return std::ranges::any_of(ops, [&](ir::OpId op) { return !graph[op.index].is_stored; });
}

std::string_view attribute_verb(const Detail& detail) {
  if (detail.before.empty()) return "set";
  return detail.after.empty() ? "dropped" : "changed";
}

class Summariser {
 public:
  Summariser(const Diff& diff, const Graph& before, const Graph& after)
      : diff_(diff), before_(before), after_(after) {}

  std::vector<Pattern> run() {
    for (uint32_t index = 0; index < diff_.changes.size(); ++index) add_change(index);
    for (const auto& [regions, changes] : moves_) add_move(regions, changes);
    for (const auto& [key, line] : lines_) write(std::get<0>(key), line);
    add_boundary();
    if (sweep_.count > 0) found_[{Rank::Sweep, "annotated: " + most_frequent(sweep_keys_)}] = sweep_;

    std::vector<std::pair<Rank, Pattern>> ranked;
    for (auto& [key, pattern] : found_) {
      pattern.text = key.second;
      ranked.emplace_back(key.first, std::move(pattern));
    }
    std::ranges::stable_sort(ranked, {},
                             [](const auto& entry) { return std::pair(entry.first, ~entry.second.count); });
    std::vector<Pattern> patterns;
    for (auto& [rank, pattern] : ranked) {
      std::vector<Pattern> variants =
          rank == Rank::Rewrite || rank == Rank::Count ? variants_of(diff_, pattern) : std::vector<Pattern>();
      patterns.push_back(std::move(pattern));
      std::ranges::move(variants, std::back_inserter(patterns));
    }
    return patterns;
  }

  std::string also() const {
    constexpr std::array kVerbs = {"removed", "added", "moved"};
    std::vector<std::string> clauses;
    for (size_t i = 0; i < kVerbs.size(); ++i) {
      if (const std::string ops = tally_text(unnamed_[i]); !ops.empty())
        clauses.push_back(ops + " " + kVerbs[i]);
    }
    return clauses.empty() ? "" : "along with those: " + join(clauses, "; ");
  }

 private:
  /// Like changes, before their line is written. The line is the old ops, `middle`, and the new ops.
  struct Line {
    std::array<OpList, 2> ops;
    std::string middle;
    size_t count = 0;
    std::vector<uint32_t> changes;
  };

  void add_line(Rank rank, std::array<OpList, 2> ops, const std::string& middle,
                std::span<const uint32_t> changes) {
    const std::tuple key(rank, ops[0].key(), middle, ops[1].key());
    const auto [found, is_new] = lines_.try_emplace(key, Line{ops, middle});
    for (Side side = 0; side < 2 && !is_new; ++side) found->second.ops[side].merge(ops[side]);
    ++found->second.count;
    found->second.changes.insert(found->second.changes.end(), changes.begin(), changes.end());
  }

  void write(Rank rank, const Line& line) {
    const std::string old_ops = line.ops[0].text(unnamed_[rank == Rank::Move ? 2 : 0]);
    const bool is_added = line.middle.starts_with(" added");
    const std::string new_ops = line.ops[1].text(unnamed_[1]);
    Pattern& pattern = found_[{rank, is_added ? new_ops + line.middle : old_ops + line.middle + new_ops}];
    pattern.count += line.count;
    pattern.changes.insert(pattern.changes.end(), line.changes.begin(), line.changes.end());
    if (rank != Rank::Move) std::ranges::sort(pattern.changes);
  }

  std::array<OpList, 2> ops_of(const Change& change, bool in_full = false) const {
    return {OpList(before_, change.before, in_full), OpList(after_, change.after, in_full)};
  }

  static void count(Pattern& pattern, uint32_t change) {
    if (!pattern.changes.empty() && pattern.changes.back() == change) return;
    pattern.changes.push_back(change);
    ++pattern.count;
  }

  static std::string category_of(const Detail& detail) {
    if (detail.where == "graph input" || detail.where == "graph output")
      return detail.where + (detail.after.empty() ? " removed" : " added");
    const std::string owner = detail.where.substr(0, detail.where.find(' '));
    if (detail.aspect == Aspect::Annotation) return owner + " annotated";
    return fmt::format("{}: {} changed", owner, detail.key.empty() ? name_of(detail.aspect) : detail.key);
  }

  /// Gives each change to the boundary a line of its own, unless its category has many changes or a long one.
  void add_boundary() {
    std::map<std::string, std::vector<uint32_t>> categories;
    for (uint32_t index = 0; index < diff_.boundary.size(); ++index)
      categories[category_of(diff_.boundary[index])].push_back(index);
    for (const auto& [category, details] : categories) {
      Rank rank = category.ends_with(" annotated") ? Rank::Sweep : Rank::Inside;
      if (diff_.boundary[details[0]].aspect == Aspect::Folding) rank = Rank::Fault;
      const auto is_long = [&](uint32_t index) { return diff_.boundary[index].text().size() > kLongestLine; };
      if (details.size() > kMaxListed || std::ranges::any_of(details, is_long)) {
        std::map<std::string, size_t> keys;
        for (uint32_t index : details) ++keys[diff_.boundary[index].key];
        found_[{rank, rank == Rank::Sweep ? category + ": " + most_frequent(keys) : category}] = {
            .count = details.size(), .boundary = details};
        continue;
      }
      for (uint32_t index : details) ++found_[{rank, diff_.boundary[index].text()}].count;
    }
  }

  /// Spells the types in full if their titles alone would show no change.
  void add_rewrite(uint32_t index) {
    const Change& change = diff_.changes[index];
    if (change.reason == Reason::Kernel && change.before.size() + change.after.size() == 2) {
      const auto title = [](const Graph& graph, ir::OpId op) {
        return graph.module().dialect().title(graph.module()[op].type);
      };
      count(found_[{Rank::Rewrite, fmt::format("{} → {}", title(before_, change.before[0]),
                                               title(after_, change.after[0]))}],
            index);
      return;
    }
    const std::array<OpList, 2> ops = ops_of(change);
    const bool in_full = change.before.size() == change.after.size() && ops[0].key() == ops[1].key();
    add_line(Rank::Rewrite, in_full ? ops_of(change, true) : ops, " → ", {&index, 1});
  }

  /// Returns whether the detail only says that an attribute now names an op that was fused in.
  bool names_fused_op(const Change& change, const Detail& detail) const {
    const std::string word = word_of(without_all(detail.after, "\""));
    return std::ranges::any_of(
        change.before, [&](ir::OpId op) { return word_of(before_.module(), before_.module()[op]) == word; });
  }

  void add_change(uint32_t index) {
    const Change& change = diff_.changes[index];
    if (change.kind == Kind::Same || change.kind == Kind::Changed) {
      for (const Detail& detail : change.details) add_detail(index, detail);
      return;
    }
    if (change.kind != Kind::Added && change.kind != Kind::Removed) {
      add_rewrite(index);
      for (const Detail& detail : change.details) {
        // New weights are expected in a rewrite, so they are left out.
        if ((detail.aspect == Aspect::Attribute && !names_fused_op(change, detail)) ||
            detail.aspect == Aspect::Operand || detail.aspect == Aspect::Folding ||
            detail.aspect == Aspect::Code)
          add_detail(index, detail);
      }
      return;
    }
    const bool is_computed = has_computation(before_, change.before) || has_computation(after_, change.after);
    if (change.reason == Reason::Folded) {
      add_line(Rank::Rewrite, ops_of(change), change.after.empty() ? " → a constant" : "a constant → ",
               {&index, 1});
    } else if (is_copied_into_fusion(change)) {
      moves_[{true, region_around(after_.module(), after_.module()[change.after[0]]).index}].push_back(index);
    } else {
      add_line(is_computed ? Rank::Count : Rank::Stored, ops_of(change),
               fmt::format(" {}{}", name_of(change.kind), change.twin ? " as a duplicate" : ""), {&index, 1});
    }
  }

  /// Which fusion got the original of an op, and which a copy, means nothing.
  bool is_copied_into_fusion(const Change& change) const {
    const ir::OpId owner =
        change.twin && change.before.empty() ? after_.module().owner(change.after[0]) : ir::OpId();
    return owner && after_[owner.index].kind == Node::Kind::Packaging &&
           after_.module().dialect().is_kernel(after_.module()[owner]);
  }

  void add_detail(uint32_t index, const Detail& detail) {
    const Change& change = diff_.changes[index];
    const auto product =
        std::ranges::find_if(change.after, [&](ir::OpId op) { return after_[op.index].is_matmul_or_conv(); });
    const std::string title =
        title_in(after_, product != change.after.end() ? *product : change.after.back());
    std::string text;
    switch (detail.aspect) {
      case Aspect::Annotation:
        count(sweep_, index);
        ++sweep_keys_[detail.key];
        return;
      case Aspect::Region:
        moves_[move_key(change)].push_back(index);
        return;
      case Aspect::Type:
        add_rewrite(index);
        return;
      case Aspect::Attribute:
        if (change.details[0].aspect == Aspect::Type && (detail.before.empty() || detail.after.empty()))
          return;  // Another op type is expected to have other attributes.
        text = fmt::format("{}: {} {}", title, detail.key, attribute_verb(detail));
        break;
      case Aspect::Dtype:
      case Aspect::Layout:
      case Aspect::Stream:
      case Aspect::Device:
        text =
            fmt::format("{} {} → {}", name_of(detail.aspect), detail.before.empty() ? "plain" : detail.before,
                        detail.after.empty() ? "plain" : detail.after);
        break;
      case Aspect::Folding:
        count(found_[{Rank::Fault, title + ": a folded constant is not what its ops compute"}], index);
        return;
      case Aspect::Code:
        count(detail.key.empty() ? found_[{Rank::Inside, "kernel's code changed"}]
                                 : found_[{Rank::Fault, title + ": its kernel does other arithmetic"}],
              index);
        return;
      case Aspect::Order:
        text = title + ": order among the uses of its memory changed";
        break;
      case Aspect::Operand:
      case Aspect::Weight:
      case Aspect::Callee:
        text = fmt::format("{}: {} changed", title, name_of(detail.aspect));
        break;
      case Aspect::Count:
        text = fmt::format("{}: number of {} changed", title, detail.key);
        break;
      default:
        text = detail.aspect == Aspect::Control ? "control edges changed"
                                                : fmt::format("{} changed", name_of(detail.aspect));
    }
    count(found_[{Rank::Inside, text}], index);
  }

  /// Returns true and the region that the op moved into, or if that is the main graph, false and the one that
  /// it left.
  std::pair<bool, uint32_t> move_key(const Change& change) const {
    const uint32_t into = after_.module()[after_.module()[change.after[0]].block].region.index;
    return {into != 0,
            into != 0 ? into : before_.module()[before_.module()[change.before[0]].block].region.index};
  }

  /// Reports ops that moved together as one line: "conv2d + relu moved into a fused function".
  void add_move(std::pair<bool, uint32_t> key, const std::vector<uint32_t>& changes) {
    std::vector<ir::OpId> ops(changes.size());
    std::ranges::transform(changes, ops.begin(),
                           [&](uint32_t index) { return diff_.changes[index].after[0]; });
    const auto [is_inward, region] = key;
    const ir::Module& module = (is_inward ? after_ : before_).module();
    const ir::OpId owner = module[ir::RegionId(region)].owner;
    const std::vector<Detail>& details = diff_.changes[changes[0]].details;
    const auto detail = std::ranges::find(details, Aspect::Region, &Detail::aspect);
    std::string name = region_path(module, ir::RegionId(region));
    if (detail != details.end()) name = is_inward ? detail->after : detail->before;
    if (module.dialect().is_list_of_ops(name)) {
      name = "a fused function";
    } else if (owner && module[owner].kind == ir::OpKind::Call && module.dialect().is_kernel(module[owner])) {
      name = "a fusion" + purpose_text(module, ir::RegionId(region));
    }
    add_line(Rank::Move, {OpList(after_, ops, false), OpList(after_, {}, false)},
             fmt::format(" moved {} {}", is_inward ? "into" : "out of", name), changes);
  }

  const Diff& diff_;
  const Graph& before_;
  const Graph& after_;
  std::map<std::pair<Rank, std::string>, Pattern> found_;
  std::map<std::pair<bool, uint32_t>, std::vector<uint32_t>> moves_;
  std::map<std::tuple<Rank, std::string, std::string, std::string>, Line> lines_;
  std::array<Tally, 3> unnamed_;  // The removed, the added and the moved ops that no line names.
  Pattern sweep_{.is_sweep = true};
  std::map<std::string, size_t> sweep_keys_;
};

}  // namespace

void summarise(Diff& diff, const Graph& before, const Graph& after) {
  Summariser summariser(diff, before, after);
  diff.patterns = summariser.run();
  diff.also = summariser.also();
}

}  // namespace irscope::diff
