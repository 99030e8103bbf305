#include "measure/profile.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/scopes.h"
#include "base/error.h"
#include "base/text.h"
#include "table/totals.h"

namespace irscope::measure {
namespace {

using table::Unit;
using Maybe = std::optional<double>;

/// More bars than this have no room for their names.
constexpr size_t kMostNamedBars = 60;

const std::optional<ir::Duration>& duration_on(const ir::Timing& timing, Clock clock) {
  return clock == Clock::Device ? timing.device : timing.host;
}

Maybe per_second(Maybe amount, double us) {
  return amount > 0 && us > 0 ? Maybe(*amount / us * 1e6) : std::nullopt;
}

bool passes(const ir::Timing& timing, const ProfileQuery& query, const RE2& name) {
  const auto is_wanted = [&](const std::string& dtype) { return lower(dtype) == lower(query.input_dtype); };
  re2::StringPiece text(timing.name);
  return (query.types.empty() || std::ranges::count(query.types, timing.type) > 0) &&
         (query.input_dtype.empty() || std::ranges::any_of(timing.input_dtypes, is_wanted)) &&
         RE2::Consume(&text, name);
}

ProfileRow row_of(const ir::Timing& timing, const ir::Duration& duration, const JoinedTiming& joined) {
  const auto of_all_calls = [&](std::optional<int64_t> own, Maybe otherwise) {
    const Maybe once = own ? Maybe(static_cast<double>(*own)) : otherwise;
    return once ? Maybe(*once * static_cast<double>(duration.calls)) : once;
  };
  ProfileRow row = {timing.name,
                    timing.type,
                    joined.scope,
                    timing.id,
                    duration.us,
                    duration.calls,
                    of_all_calls(timing.computation, joined.computation),
                    of_all_calls(timing.bytes, joined.bytes),
                    join(timing.input_shapes, ", "),
                    join(timing.output_shapes, ", "),
                    {},
                    joined.sources,
                    {},
                    joined.graph_id};
  if (joined.graph == 0) row.ops = joined.ops;
  for (uint32_t op : joined.graph != 0 ? joined.ops : std::vector<uint32_t>())
    row.other_ops.emplace_back(joined.graph, op);
  return row;
}

/// Makes a row for each line of each row, with that line's share of the figures.
std::vector<ProfileRow> split_by_source(const std::vector<ProfileRow>& rows) {
  std::vector<ProfileRow> parts;
  for (const ProfileRow& row : rows) {
    if (row.sources.empty()) parts.emplace_back(row).name = row.is_remainder ? row.name : "(no source line)";
    for (const auto& [line, share] : row.sources) {
      ProfileRow& part = parts.emplace_back(row);
      part.name = line;
      part.us *= share;
      if (part.computation) *part.computation *= share;
      if (part.bytes) *part.bytes *= share;
    }
  }
  return parts;
}

Maybe folded(const std::vector<double>& numbers, std::string_view how) {
  if (numbers.empty()) return std::nullopt;
  if (how == "max" || how == "min")
    return how == "max" ? std::ranges::max(numbers) : std::ranges::min(numbers);
  return std::accumulate(numbers.begin(), numbers.end(), 0.0) /
         (how == "mean" ? static_cast<double>(numbers.size()) : 1);
}

std::vector<ProfileRow> aggregated(const std::vector<ProfileRow>& rows, const ProfileQuery& query) {
  std::vector<std::string> keys;
  keys.reserve(rows.size());
  for (const ProfileRow& row : rows) {
    const std::string& name = query.aggregate_by == "source" ? row.name : row.scope;
    const std::string& key = query.aggregate_by == "type" ? row.type : name;
    keys.push_back(query.aggregate_by.empty() ? "all" : key);
  }
  if (query.aggregate_by == "scope") keys = analysis::cut_scopes(keys, query.depth);
  std::map<std::string, size_t> indices;
  std::vector<ProfileRow> groups;
  std::vector<std::array<std::vector<double>, 3>> figures;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].is_remainder && !query.aggregate_by.empty()) keys[i] = rows[i].name;
    const size_t group = indices.try_emplace(keys[i], groups.size()).first->second;
    if (group == groups.size()) {
      groups.push_back({keys[i], query.aggregate_by == "type" ? rows[i].type : ""});
      figures.emplace_back();
    }
    groups[group].calls += rows[i].calls;
    std::ranges::copy(rows[i].ops, std::back_inserter(groups[group].ops));
    std::ranges::copy(rows[i].other_ops, std::back_inserter(groups[group].other_ops));
    figures[group][0].push_back(rows[i].us);
    if (rows[i].computation) figures[group][1].push_back(*rows[i].computation);
    if (rows[i].bytes) figures[group][2].push_back(*rows[i].bytes);
  }
  for (size_t i = 0; i < groups.size(); ++i) {
    groups[i].us = *folded(figures[i][0], query.aggregate);
    groups[i].computation = folded(figures[i][1], query.aggregate);
    groups[i].bytes = folded(figures[i][2], query.aggregate);
  }
  return groups;
}

using SortKey = Maybe (*)(const ProfileRow&);

SortKey sort_key(std::string_view name) {
  static const ir::WordTable<SortKey> kKeys = {
      {[](const ProfileRow& row) { return Maybe(row.us); }, "time"},
      {[](const ProfileRow& row) { return row.computation; }, "computation"},
      {[](const ProfileRow& row) { return row.bytes; }, "memory"},
      {[](const ProfileRow& row) { return per_second(row.computation, row.us); }, "flops"},
      {[](const ProfileRow& row) { return per_second(row.bytes, row.us); }, "bandwidth"},
      {[](const ProfileRow& row) { return row.id ? Maybe(static_cast<double>(*row.id)) : std::nullopt; },
       "opr_id"}};
  if (kKeys[name] == nullptr)
    throw Error(
        fmt::format("--order-by: there is no key '{}'; use time, computation, memory, flops, bandwidth or "
                    "opr_id, with + before it to ascend",
                    name));
  return kKeys[name];
}

/// Plots a bar for each row. If there are few, they are horizontal and each has its name.
table::Plot named_bars(const table::Table& table, std::string_view column, std::string_view coloured_by) {
  table::Plot plot = table::bars_of(table, column, Unit::Microseconds, coloured_by);
  plot.x.title = "rows";
  if (plot.marks.size() > kMostNamedBars) return plot;
  plot.x = std::exchange(plot.y, {});
  for (table::Plot::Mark& mark : plot.marks) {
    mark = {mark.y0, mark.y1, mark.x0, mark.x1, mark.row, mark.group};
    const std::string name = table::cell_text(table.rows[mark.row][table.column("name")]);
    plot.y.labels.push_back(name.empty() ? table::cell_text(table.rows[mark.row][table.column("type")])
                                         : name);
  }
  return plot;
}

const char* slowdown_verdict(Maybe before, Maybe after) {
  if (!before) return "new";
  if (!after) return "gone";
  if (*after > *before) return "slower";
  return *after < *before ? "faster" : "same";
}

}  // namespace

double total_us(const ir::Profile& profile, Clock clock) {
  double total = 0;
  for (const ir::Timing& timing : profile.timings)
    total += duration_on(timing, clock).value_or(ir::Duration()).us;
  return total;
}

std::vector<ProfileRow> filtered_rows(const ir::Profile& profile, std::span<const JoinedTiming> joined,
                                      Clock clock, const ProfileQuery& query) {
  const RE2 name(query.name, RE2::Quiet);
  if (!name.ok())
    throw Error(fmt::format("--opr-name: '{}' is no regular expression: {}", query.name, name.error()));
  const auto has_wait = [](const ir::Timing& timing) { return timing.device && timing.device->wait_us; };
  if (query.until_kernel && std::ranges::none_of(profile.timings, has_wait))
    throw Error("--top-end-key kern: this profile does not say when kernels started");
  std::vector<ProfileRow> rows;
  for (size_t i = 0; i < profile.timings.size(); ++i) {
    const ir::Timing& timing = profile.timings[i];
    std::optional<ir::Duration> duration = duration_on(timing, clock);
    if (!duration || (query.until_kernel && !duration->wait_us) || !passes(timing, query, name)) continue;
    if (query.until_kernel) duration->us = *duration->wait_us;
    const double seconds = duration->us / 1e6;
    if (seconds >= query.least_seconds && seconds <= query.most_seconds)
      rows.push_back(row_of(timing, *duration, joined.empty() ? JoinedTiming() : joined[i]));
  }
  return rows;
}

std::vector<ProfileRow> arranged(std::vector<ProfileRow> rows, const ProfileQuery& query) {
  if (query.aggregate_by == "source") rows = split_by_source(rows);
  if (!query.aggregate.empty() || !query.aggregate_by.empty()) rows = aggregated(rows, query);
  const bool ascends = query.order_by.starts_with('+');
  const SortKey key = sort_key(std::string_view(query.order_by).substr(ascends ? 1 : 0));
  const auto comes_first = [&](Maybe a, Maybe b) {
    if (!a || !b) return a && !b;
    return ascends ? a < b : a > b;
  };
  std::ranges::stable_sort(rows, comes_first, key);
  if (query.top > 0 && query.top < rows.size()) rows.resize(query.top);
  return rows;
}

table::Table profile_table(const std::vector<ProfileRow>& rows, double total) {
  table::Table table = {{"name", "type", "opr id", "time", "running time", "calls", "computation", "flops",
                         "memory", "bandwidth", "inputs", "outputs"}};
  double so_far = 0;
  for (const ProfileRow& row : rows) {
    table.rows.push_back(
        {row.name, row.type, table::cell_of(row.id), table::Figure{row.us, Unit::Microseconds},
         table::Figure{so_far += row.us, Unit::Microseconds}, row.calls,
         table::cell_of(row.computation > 0 ? row.computation : std::nullopt, Unit::Operations),
         table::cell_of(per_second(row.computation, row.us), Unit::OpsPerSecond),
         table::cell_of(row.bytes, Unit::Bytes),
         table::cell_of(per_second(row.bytes, row.us), Unit::BytesPerSecond), row.inputs, row.outputs});
    table.ops.push_back(row.ops);
  }
  const auto add_column = [&](const char* name, auto text_of) {
    if (std::ranges::all_of(rows, [&](const ProfileRow& row) { return text_of(row).empty(); })) return;
    table.columns.emplace_back(name);
    for (size_t i = 0; i < rows.size(); ++i) table.rows[i].emplace_back(text_of(rows[i]));
  };
  // A row that has no name of its own is known by its layer.
  add_column("scope",
             [](const ProfileRow& row) { return row.name.empty() || row.name == row.type ? row.scope : ""; });
  add_column("source", [](const ProfileRow& row) { return row.sources.empty() ? "" : row.sources[0].first; });
  add_column("graph", [](const ProfileRow& row) { return row.graph; });
  table::add_shares(table, "time", total);
  table.plot = named_bars(table, "time", "type");
  table.plot->title = fmt::format("{} of {} in all", time_text(so_far), time_text(total));
  return table;
}

table::Table slowdown_table(const std::array<std::vector<ProfileRow>, 2>& sides, std::array<int64_t, 2> runs,
                            size_t top) {
  std::map<std::tuple<std::string, std::string, size_t>, std::array<Maybe, 2>> times;
  for (size_t side : {0, 1}) {
    std::map<std::pair<std::string, std::string>, size_t> namesakes;
    for (const ProfileRow& row : sides[side])
      times[{row.name, row.type, namesakes[{row.name, row.type}]++}][side] =
          row.us / static_cast<double>(runs[side]);
  }
  table::Table table = {{"name", "type", "time before", "time after", "time added", "ratio", "verdict"}};
  for (const auto& [key, both] : times) {
    const auto& [before, after] = both;
    const double added = after.value_or(0) - before.value_or(0);
    table.rows.push_back(
        {std::get<0>(key), std::get<1>(key), table::cell_of(before, Unit::Microseconds),
         table::cell_of(after, Unit::Microseconds), table::Figure{added, Unit::Microseconds},
         table::cell_of(after && before > 0 ? Maybe(*after / *before) : std::nullopt, Unit::Plain),
         slowdown_verdict(before, after)});
  }
  table::keep_largest(table, "time added", top);
  table.plot = named_bars(table, "time added", "verdict");
  table.plot->title = "What got slower";
  return table;
}

int64_t runs_in(const ir::Profile& profile) {
  if (profile.runs) return *profile.runs;
  int64_t runs = 0;
  for (const ir::Timing& timing : profile.timings)
    runs = std::gcd(runs, timing.device ? timing.device->calls : 0);
  return std::max<int64_t>(runs, 1);
}

}  // namespace irscope::measure
