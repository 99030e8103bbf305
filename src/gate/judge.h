#pragma once

// Holds the figures of a compilation to a baseline and to expectations.

#include "gate/rules.h"

namespace irscope::gate {

enum class Outcome : uint8_t { Passes, Unknown, Fails };

struct Ruling {
  std::string rule;  ///< The name of a total, or the text of an expectation.
  Outcome outcome = Outcome::Passes;
  std::optional<double> before;
  std::optional<double> after;
  double lost = 0;  ///< How many fusions of one kind were lost. Such a ruling has no totals.
  table::Unit unit = table::Unit::Count;
  std::string text;
  std::optional<Total> total;  ///< The total in which a pass would show the change.
  std::vector<ir::OpId> old_ops;
  std::vector<ir::OpId> new_ops;
};

/// The baseline's graph and its diff against the new one. Both are null for a saved baseline.
struct BaselineGraph {
  const ir::Module* module = nullptr;
  const diff::Diff* diff = nullptr;
};

/// Returns a ruling for each total that has an allowance and that either side has, and one for each kind of
/// lost fusion.
std::vector<Ruling> against_baseline(const Figures& before, const Figures& after, const Rules& rules,
                                     const BaselineGraph& old_graph, const ir::Module& new_graph);

/// Throws Error if the subject is neither a total nor a query.
Ruling against_expectation(const Expectation& expectation, const Figures& figures,
                           const workspace::Inferred& shapes);

/// Says which pass added most to the total, beyond what it added in the baseline. The text is empty if none
/// did.
std::string blamed_pass(const Figures& before, const Figures& after, Total total);

}  // namespace irscope::gate
