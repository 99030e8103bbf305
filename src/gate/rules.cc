#include "gate/rules.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cmath>

#include "base/error.h"
#include "base/record.h"

namespace irscope::gate {
namespace {

/// Parses a number with a unit, such as "12", "2.5G", "512 MiB" or "3ms". A time is given in microseconds.
double amount_in(std::string_view amount, std::string_view text) {
  static const ir::WordTable<double> kUnits = {{1, "B us"},     {1e3, "K k KB kB ms"}, {1e6, "M MB s"},
                                               {1e9, "G GB"},   {1e12, "T TB"},        {0x1p10, "KiB"},
                                               {0x1p20, "MiB"}, {0x1p30, "GiB"},       {0x1p40, "TiB"}};
  const size_t end = amount.find_last_of("0123456789") + 1;
  const std::string_view unit = trim(amount.substr(end));
  const std::optional<double> number = parse_double(without_all(amount.substr(0, end), "_"));
  if (!number || !std::isfinite(*number) || *number < 0 || (!unit.empty() && kUnits[unit] == 0))
    throw Error(
        fmt::format("'{}': '{}' is no amount; write one such as 12, 2.5G, 512MiB or 3ms", text, amount));
  return unit.empty() ? *number : *number * kUnits[unit];
}

}  // namespace

std::string names_of_totals() {
  return join(list_of(kTotals, [](const TotalKind& kind) { return std::string(kind.name); }), ", ");
}

Expectation Expectation::parse(std::string_view text) {
  static const RE2 kForm(R"(\s*(.*[^<>=!\s])\s*(==|!=|<=|>=|<|>)\s*([^<>=]*?)\s*)", RE2::Latin1);
  Expectation expectation = {std::string(trim(text))};
  std::string bound;
  if (!RE2::FullMatch(expectation.text, kForm, &expectation.subject, &expectation.relation, &bound))
    throw Error(fmt::format(
        "'{}' is no expectation; write a query or a total, then ==, <= or >=, and then a number", text));
  expectation.bound = amount_in(bound, text);
  return expectation;
}

bool Expectation::holds_for(double value) const {
  if (relation == "!=") return value != bound;
  return value == bound ? relation.ends_with('=') : relation.starts_with(value < bound ? '<' : '>');
}

Rules::Rules() {
  for (size_t total = 0; total < kTotals.size(); ++total) {
    if (const std::optional<double> share = kTotals[total].tolerance) allowances[total] = Allowance{*share};
  }
}

void Rules::allow(std::string_view text) {
  const size_t sign = text.find('=');
  const std::optional<Total> total = total_named(trim(text.substr(0, sign)));
  if (sign == std::string_view::npos || !total)
    throw Error(fmt::format("'{}' is no allowance; write TOTAL=5%, TOTAL=2 or TOTAL=off, with one of {}",
                            text, names_of_totals()));
  const std::string_view value = trim(text.substr(sign + 1));
  is_given[*total] = true;
  if (value == "off") {
    allowances[*total].reset();
  } else if (value.ends_with('%')) {
    allowances[*total] = Allowance{.share = amount_in(value.substr(0, value.size() - 1), text) / 100};
  } else {
    allowances[*total] = Allowance{.amount = amount_in(value, text)};
  }
}

}  // namespace irscope::gate
