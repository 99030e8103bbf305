#include "gate/baseline.h"

#include <fmt/core.h>

#include <cmath>

#include "base/record.h"
#include "codec/json.h"
#include "codec/unpack.h"
#include "formats/input.h"

namespace irscope::gate {
namespace {

constexpr std::string_view kBaselineFormat = "irscope-baseline";
constexpr int64_t kBaselineVersion = 1;

/// Writes a count without a fraction or an exponent, so that the file is easy to read.
void write_amount(std::string_view key, double amount, JsonWriter& json) {
  if (amount == std::round(amount) && std::abs(amount) < 9e18) {
    json.field(key, static_cast<int64_t>(amount));
  } else {
    json.key(key).rounded(amount);
  }
}

void write_passes(const Figures& figures, JsonWriter& json) {
  json.key("passes").begin_object();
  for (const auto& [pass, changes] : figures.passes) {
    if (changes == Changes()) continue;
    json.key(pass).begin_object();
    for (size_t total = 0; total < kTotals.size(); ++total) {
      if (changes[total] != 0) write_amount(kTotals[total].name, changes[total], json);
    }
    json.end_object();
  }
  json.end_object();
}

double number_at(const json::Value& value, const json::Value& owner) {
  if (!value.is_number()) throw ParseError(value ? value.offset() : owner.offset(), "expected a number");
  return value.as_real();
}

Total total_at(const json::Value& entry) {
  const std::optional<Total> total = total_named(entry.key());
  if (!total) throw ParseError(entry.offset(), fmt::format("there is no total '{}'", printable(entry.key())));
  return *total;
}

Figures figures_in(const json::Value& root) {
  if (number_at(root["version"], root) > kBaselineVersion)
    throw ParseError(
        root["version"].offset(),
        fmt::format("this irscope reads baselines up to version {}; upgrade it", kBaselineVersion));
  if (root["totals"].size() == 0) throw ParseError(root.offset(), "expected 'totals'");
  Figures figures = {.has_trial_shapes = root["trial_shapes"].as_bool(),
                     .graphs = static_cast<size_t>(root["graphs"].as_uint())};
  for (const json::Value& shape : root["shapes"].items())
    figures.shapes.push_back({std::string(shape.key()), list_of(shape.items(), &json::Value::as_int)});
  for (const json::Value& entry : root["totals"].items()) {
    Sum& sum =
        figures.totals[total_at(entry)] = {true, number_at(entry["value"], entry),
                                           std::string(entry["lack"].as_string()), entry["noise"].as_real()};
    for (const json::Value& part : root[entry.key()].items())
      sum.parts[std::string(part.key())].amount = number_at(part, root);
  }
  for (const json::Value& pass : root["passes"].items()) {
    for (const json::Value& change : pass.items())
      figures.passes[std::string(pass.key())][total_at(change)] = number_at(change, pass);
  }
  return figures;
}

}  // namespace

/// The parts of each total are keys of the outermost object, since the writer gives those a line each.
void write_baseline(const Figures& figures, Output& out) {
  JsonWriter json(out);
  json.begin_object().field("format", kBaselineFormat).field("version", kBaselineVersion);
  json.field("graphs", figures.graphs).field("trial_shapes", figures.has_trial_shapes);
  json.key("shapes").begin_object();
  for (const ops::Binding& shape : figures.shapes) write_field(shape.name, shape.dims, json);
  json.end_object().key("totals").begin_object();
  for (size_t total = 0; total < kTotals.size(); ++total) {
    const Sum& sum = figures.totals[total];
    if (!sum.is_measured) continue;
    write_amount("value", sum.value, json.key(kTotals[total].name).begin_object());
    if (!sum.lack.empty()) json.field("lack", sum.lack);
    if (sum.noise > 0) write_amount("noise", sum.noise, json);
    json.end_object();
  }
  json.end_object();
  for (size_t total = 0; total < kTotals.size(); ++total) {
    if (figures.totals[total].parts.empty()) continue;
    json.key(kTotals[total].name).begin_object();
    for (const auto& [name, part] : figures.totals[total].parts) write_amount(name, part.amount, json);
    json.end_object();
  }
  write_passes(figures, json);
  json.end_object();
}

std::optional<Figures> read_baseline(const std::shared_ptr<const Source>& file) {
  constexpr size_t kLargest = size_t{4} << 20;
  if (file->size() > kLargest || is_archive(*file)) return std::nullopt;
  const std::shared_ptr<const Source> text = formats::prepared(file);
  if (!trim(text->head(64)).starts_with('{') ||
      !contains(text->bytes(), fmt::format("\"{}\"", kBaselineFormat)))
    return std::nullopt;
  try {
    const json::Document document(text->bytes());
    if (document.error()) throw ParseError(*document.error());
    return figures_in(document.root());
  } catch (const ParseError& error) {
    throw Error(fmt::format("{}: {}", text->location(error.offset()), error.what()));
  }
}

}  // namespace irscope::gate
