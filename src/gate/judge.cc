#include "gate/judge.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "base/error.h"
#include "base/record.h"
#include "gate/fusions.h"
#include "query/query.h"

namespace irscope::gate {
namespace {

constexpr size_t kPartsNamed = 5;
/// A rise of this many standard errors happens by chance about once in forty runs.
constexpr double kSignificant = 2;
/// A pass that fuses may pay for it with a cast or a copy for every so many kernels that it saves.
constexpr double kKernelsForOneCopy = 10;

std::string amount_text(double amount, Total total) {
  return table::Figure{amount, kTotals[total].unit}.text();
}

double amount_of(const Sum& sum, const std::string& part) {
  const auto found = sum.parts.find(part);
  return found != sum.parts.end() ? found->second.amount : 0;
}

/// Returns the parts that are larger in `more` than in `less`, with the largest difference first.
std::vector<std::pair<double, std::string>> excesses(const Sum& more, const Sum& less) {
  std::vector<std::pair<double, std::string>> found;
  for (const auto& [name, part] : more.parts) {
    if (part.amount > amount_of(less, name)) found.emplace_back(part.amount - amount_of(less, name), name);
  }
  std::ranges::stable_sort(found, std::greater(), &std::pair<double, std::string>::first);
  return found;
}

std::string excess_text(const Sum& more, const Sum& less, Total total) {
  std::vector<std::string> parts = list_of(excesses(more, less), [&](const auto& excess) {
    return amount_text(excess.first, total) + " " + excess.second;
  });
  if (parts.size() > kPartsNamed) {
    parts.resize(kPartsNamed);
    parts.emplace_back("…");
  }
  return join(parts, ", ");
}

class BaselineJudge {
 public:
  BaselineJudge(const Figures& before, const Figures& after, const Rules& rules,
                const BaselineGraph& old_graph)
      : before_(before), after_(after), rules_(rules), old_graph_(old_graph) {
    if (old_graph.diff == nullptr) return;
    is_same_graph_ = old_graph.diff->is_empty() && before.graphs == 1 && after.graphs == 1 &&
                     before.shapes == after.shapes;
    for (const diff::Change& change : old_graph.diff->changes) {
      if (change.kind == diff::Kind::Same) unchanged_.insert(change.after.begin(), change.after.end());
    }
  }

  Ruling of_total(Total total) const {
    const Sum& old = before_.totals[total];
    const Sum& now = after_.totals[total];
    Ruling ruling = {.rule = std::string(kTotals[total].name), .unit = kTotals[total].unit, .total = total};
    if (old.is_measured && (old.lack.empty() || old.value > 0)) ruling.before = old.value;
    if (now.is_measured && (now.lack.empty() || now.value > 0)) ruling.after = now.value;
    const bool is_higher = now.value - old.value > leeway(total);
    ruling.text = obstacle(total, is_higher);
    if (!ruling.text.empty()) {
      ruling.outcome = Outcome::Unknown;
    } else if (is_higher) {
      ruling.outcome = Outcome::Fails;
      describe_rise(total, ruling);
    } else if (total == Time && now.value > old.value) {
      ruling.text = "the noise and the allowance cover a rise of " + amount_text(leeway(total), total);
    }
    return ruling;
  }

  std::vector<Ruling> of_fusions(const ir::Module& new_graph) const {
    std::vector<Ruling> rulings;
    double count = 0;
    const auto add = [&](double lost, const std::string& text) -> Ruling& {
      count += lost;
      return rulings.emplace_back(Ruling{.rule = "fusions",
                                         .outcome = Outcome::Fails,
                                         .lost = lost,
                                         .text = fmt::format("{}× {}", lost, text),
                                         .total = Kernels});
    };
    const Sum& old = before_.totals[Fusions];
    const Sum& now = after_.totals[Fusions];
    if (old_graph_.diff != nullptr) {
      for (const LostFusions& lost : lost_fusions(*old_graph_.module, new_graph, *old_graph_.diff)) {
        Ruling& ruling =
            add(static_cast<double>(lost.count), fmt::format("{} lost, and now {}", lost.before, lost.after));
        ruling.old_ops = lost.old_ops;
        ruling.new_ops = lost.new_ops;
      }
    }
    // Without a diff of every graph, a fusion counts as lost if there are more plain kernels too.
    const bool has_more_plain =
        after_.totals[Kernels].value - now.value > before_.totals[Kernels].value - old.value;
    if (rulings.empty() && (old_graph_.diff == nullptr || after_.graphs > 1) && has_more_plain) {
      for (const auto& [lost, title] : excesses(old, now)) add(lost, title + " lost");
    }
    if (count <= leeway(Fusions))
      rulings = {{.rule = "fusions",
                  .before = old.value,
                  .after = now.value,
                  .text = count > 0 ? fmt::format("{} lost", count) : ""}};
    return rulings;
  }

 private:
  double leeway(Total total) const {
    const Allowance& allowance = *rules_.allowances[total];
    double most = allowance.amount + allowance.share * before_.totals[total].value;
    if ((total == Casts || total == Copies) && !rules_.is_given[total])
      most = std::max(most, std::ceil((before_.totals[Kernels].value - after_.totals[Kernels].value) /
                                      kKernelsForOneCopy));
    return std::max(most, kSignificant * std::hypot(before_.totals[total].noise, after_.totals[total].noise));
  }

  /// Says why the two sides cannot be compared, or returns empty text. Two sums that leave out the same ops
  /// can be.
  std::string obstacle(Total total, bool is_higher) const {
    const Sum& old = before_.totals[total];
    const Sum& now = after_.totals[total];
    if (!old.is_measured || !now.is_measured) {
      std::string remedy = "log them, as `irscope record --passes` does";
      if (total == Time)
        remedy = old.is_measured ? "give --profile" : "give --baseline-profile, or --profile with --save";
      return fmt::format("only {} has it; {}", old.is_measured ? "the baseline" : "the new dump", remedy);
    }
    if (is_same_graph_ && total != Time) return "";
    if (old.lack == now.lack && (old.lack.empty() || (old.value > 0 && total != Time))) return "";
    // A lower bound is enough to show a rise over a whole baseline, or that a whole figure has not risen.
    if ((is_higher ? old : now).lack.empty()) return "";
    return is_higher ? "in the baseline, " + old.lack : now.lack;
  }

  void describe_rise(Total total, Ruling& ruling) const {
    const Sum& old = before_.totals[total];
    const Sum& now = after_.totals[total];
    const std::string more = excess_text(now, old, total);
    const std::string fewer = excess_text(old, now, total);
    ruling.text = (more.empty() ? "it rose" : "more: " + more) + (fewer.empty() ? "" : "; less: " + fewer);
    for (const auto& [excess, name] : excesses(now, old)) {
      // Without a diff, nothing tells the new ops of a type from those that the baseline had too.
      if (old_graph_.diff == nullptr && old.parts.contains(name) && total != PeakBytes) continue;
      std::ranges::copy_if(now.parts.at(name).ops, std::back_inserter(ruling.new_ops),
                           [&](ir::OpId op) { return total == PeakBytes || !unchanged_.contains(op); });
    }
    // An op with several results at the peak is listed for each.
    ruling.new_ops.erase(std::ranges::unique(ruling.new_ops).begin(), ruling.new_ops.end());
  }

  const Figures& before_;
  const Figures& after_;
  const Rules& rules_;
  const BaselineGraph& old_graph_;
  bool is_same_graph_ = false;
  std::set<ir::OpId> unchanged_;
};

void judge_total(const Expectation& expectation, const Figures& figures, Ruling& ruling) {
  const Total total = *ruling.total;
  const Sum& sum = figures.totals[total];
  ruling.unit = kTotals[total].unit;
  ruling.outcome = Outcome::Unknown;
  if (!sum.is_measured) {
    ruling.text =
        total == Time ? "give --profile" : "the dump does not log them; `irscope record --passes` does";
    return;
  }
  if (figures.has_trial_shapes && kTotals[total].depends_on_shapes &&
      (total != CollectiveBytes || sum.value > 0)) {
    ruling.text = "an input has open dims; give --shape NAME=1x16";
    return;
  }
  // A lower bound that is over the bound gives the same answer as the whole would.
  if (!sum.lack.empty() && sum.value <= expectation.bound) {
    ruling.text = sum.lack;
    return;
  }
  ruling.after = sum.value;
  ruling.outcome = expectation.holds_for(sum.value) ? Outcome::Passes : Outcome::Fails;
  if (ruling.outcome == Outcome::Passes) return;
  ruling.text = fmt::format("it is {}{}", sum.lack.empty() ? "" : "at least ", amount_text(sum.value, total));
  if (!sum.parts.empty()) ruling.text += ": " + excess_text(sum, {}, total);
}

}  // namespace

std::vector<Ruling> against_baseline(const Figures& before, const Figures& after, const Rules& rules,
                                     const BaselineGraph& old_graph, const ir::Module& new_graph) {
  const BaselineJudge judge(before, after, rules, old_graph);
  std::vector<Ruling> rulings =
      rules.allowances[Fusions] ? judge.of_fusions(new_graph) : std::vector<Ruling>();
  for (size_t total = 0; total < kTotals.size(); ++total) {
    if (total != Fusions && rules.allowances[total] &&
        (before.totals[total].is_measured || after.totals[total].is_measured))
      rulings.push_back(judge.of_total(static_cast<Total>(total)));
  }
  return rulings;
}

Ruling against_expectation(const Expectation& expectation, const Figures& figures,
                           const workspace::Inferred& shapes) {
  Ruling ruling = {.rule = expectation.text, .total = total_named(expectation.subject)};
  if (ruling.total) {
    judge_total(expectation, figures, ruling);
    return ruling;
  }
  const query::Query query(expectation.subject);
  const size_t count = query.find(shapes.module(), shapes.inference.types).size();
  // A mistyped total or field would match nothing, and so keep under every limit.
  const bool is_like_total =
      expectation.subject.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  if (count == 0 && (is_like_total || !query.hint().empty())) {
    throw Error(
        is_like_total
            ? fmt::format("'{0}' is no total, and matches no op; write type:{0} for an op, or one of {1}",
                          expectation.subject, names_of_totals())
            : fmt::format("nothing matches '{}'{}", expectation.subject, query.hint()));
  }
  ruling.after = static_cast<double>(count);
  if (expectation.holds_for(*ruling.after)) return ruling;
  ruling.outcome = Outcome::Fails;
  ruling.text = fmt::format("it has {} {}", count, count == 1 ? "match" : "matches");
  ruling.new_ops = query.pick(shapes.module(), shapes.inference.types);
  return ruling;
}

std::string blamed_pass(const Figures& before, const Figures& after, Total total) {
  std::map<std::string, double> excess;
  for (const auto& [pass, changes] : after.passes) excess[pass] += changes[total];
  for (const auto& [pass, changes] : before.passes) excess[pass] -= changes[total];
  if (before.passes.empty()) excess.erase("");
  if (after.passes.empty() || excess.empty()) return "";
  const auto& [pass, amount] =
      *std::ranges::max_element(excess, {}, &std::pair<const std::string, double>::second);
  if (amount <= 0) return "";
  return pass.empty() ? "(before the first pass)" : pass;
}

}  // namespace irscope::gate
