#pragma once

// What a user demands of a compilation, from flags or from a TOML file.

#include "gate/figures.h"

namespace irscope::gate {

/// A bound on a total, or on the number of matches of a query.
struct Expectation {
  /// Parses text such as "type:Attention == 12" or "peak_bytes <= 2GiB". Throws Error.
  static Expectation parse(std::string_view text);
  bool holds_for(double value) const;

  std::string text;
  std::string subject;
  std::string relation;
  double bound = 0;
};

/// How far a total may exceed its baseline.
struct Allowance {
  double share = 0;
  double amount = 0;
};

struct Rules {
  Rules();
  /// Parses text such as "kernels=5%", "casts=2" or "peak_bytes=off". Throws Error.
  void allow(std::string_view text);
  /// Adds the rules of a TOML file. Throws Error.
  void read(const Source& source);

  std::vector<Expectation> expectations;
  /// A total without an allowance is not held to the baseline.
  std::array<std::optional<Allowance>, kTotals.size()> allowances;
  std::array<bool, kTotals.size()> is_given = {};  ///< Whether the user chose the allowance.
};

/// Lists the totals, for a message.
std::string names_of_totals();

}  // namespace irscope::gate
