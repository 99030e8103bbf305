#include <fmt/core.h>

// The library asserts things that bad input makes false, just before it reports that input. With NDEBUG it
// would let the compiler assume them.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include "base/error.h"
#include "gate/rules.h"

namespace irscope::gate {
namespace {

std::string spelled(const toml::node& value) {
  if (value.is_string()) return value.value_or(std::string());
  if (!value.is_number()) throw Error("expected a number or text");
  return fmt::format("{}", value.value_or(0.0));
}

void add_rules(std::string_view key, const toml::node& entry, Rules& rules) {
  if (key == "expect" && entry.is_array()) {
    for (const toml::node& item : *entry.as_array())
      rules.expectations.push_back(Expectation::parse(spelled(item)));
    return;
  }
  if (!entry.is_table() || (key != "limits" && key != "allow"))
    throw Error(
        fmt::format("expected the list `expect`, or the table [limits] or [allow], and not this '{}'", key));
  for (const auto& [total, value] : *entry.as_table()) {
    if (!total_named(total.str()))
      throw Error(fmt::format("there is no total '{}'; there are {}", total.str(), names_of_totals()));
    if (key == "allow") {
      rules.allow(fmt::format("{}={}", total.str(), spelled(value)));
    } else {
      rules.expectations.push_back(Expectation::parse(fmt::format("{} <= {}", total.str(), spelled(value))));
    }
  }
}

}  // namespace

void Rules::read(const Source& source) {
  const auto located = [&](const toml::source_region& region, std::string_view cause) {
    return Error(fmt::format("{}:{}:{}: {}", source.path(), region.begin.line, region.begin.column, cause));
  };
  toml::table table;
  try {
    table = toml::parse(source.bytes());
  } catch (const toml::parse_error& error) {
    throw located(error.source(), error.description());
  }
  for (const auto& [key, entry] : table) {
    try {
      add_rules(key.str(), entry, *this);
    } catch (const Error& error) {
      throw located(key.source(), error.what());
    }
  }
}

}  // namespace irscope::gate
