#include "routes/overview.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "ir/summary.h"
#include "scene/card.h"
#include "workspace/costs.h"
#include "workspace/sums.h"

namespace irscope::routes {
namespace {

using table::Table;

constexpr size_t kMostHighlights = 5;

/// Returns null if the viewer has no such table.
std::shared_ptr<const Table> table_named(const Parameters& parameters, std::string_view name,
                                         questions::Arguments controls = {}) {
  for (const questions::QuestionTab* tab : questions::tabs_for(parameters.workspace())) {
    if (tab->name == name)
      return questions::table_of(*tab, {parameters.watched->workspace, parameters.stage()},
                                 std::move(controls));
  }
  return nullptr;
}

std::string text_in(const Table& table, size_t row, std::string_view column) {
  return table.column(column) < table.columns.size()
             ? table::plain_text(table.rows[row][table.column(column)])
             : "";
}

void add(Topic& topic, const Table& table, size_t row, std::string label, std::string figure) {
  if (topic.highlights.size() == kMostHighlights) {
    ++topic.more;
    return;
  }
  topic.highlights.push_back(
      {std::move(label), std::move(figure), table.ops[row].empty() ? -1 : int64_t{table.ops[row][0]}});
}

void add_verdicts(Topic& topic, const Table& table, ir::Words verdicts) {
  for (size_t row = 0; row < table.rows.size(); ++row) {
    std::string verdict = text_in(table, row, "verdict");
    std::ranges::replace(verdict, ' ', '-');
    if (verdicts.has(verdict))
      add(topic, table, row, text_in(table, row, "name"), text_in(table, row, "error"));
  }
}

void add_largest(Topic& topic, const Table& table, std::string_view label, std::string_view column) {
  if (table.column(column) == table.columns.size()) return;
  for (uint32_t row : table.order_by(table.column(column), true)) {
    if (topic.highlights.size() == kMostHighlights ||
        table::number_in(table.rows[row][table.column(column)]).value_or(0) <= 0)
      break;
    const std::string name = text_in(table, row, label);
    add(topic, table, row, name.empty() ? text_in(table, row, "type") : name,
        text_in(table, row, column == "macs" ? "share" : column));
  }
}

void add_totals(Topic& topic, const Table& table) {
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const size_t column = table.column("count");
    const std::optional<double> count =
        column < table.columns.size() ? table::number_in(table.rows[row][column]) : std::nullopt;
    std::string figure = text_in(table, row, "formula");
    if (figure.empty() && !count) figure = "unknown";
    if (figure.empty())
      figure = (text_in(table, row, "extent") == "whole" ? "" : "at least ") +
               std::string(trim(in_thousands(count.value_or(0))));
    topic.highlights.push_back({text_in(table, row, "total"), figure});
  }
}

/// A figure that an op or a frame has, and the table that it comes from.
struct Measure {
  std::string_view label;
  std::string_view table;
  std::string_view column;
};
constexpr std::array kMeasures = {Measure{"time", "profile", "time"},
                                  Measure{"multiply-adds", "compute", "macs"},
                                  Measure{"other arithmetic", "compute", "other"},
                                  Measure{"bytes made", "activations", "bytes"},
                                  Measure{"error", "compare", "error"},
                                  Measure{"effect", "losses", "effect"}};

/// Returns for each set of ops the sum of the rows about them, or the worst figure if there is no sum. A set
/// gets its share of a row that is also about others of `all`.
std::vector<std::string> figures_of(const Table& table, size_t column,
                                    const std::vector<std::vector<uint32_t>>& sets,
                                    const std::vector<uint32_t>& all) {
  const bool is_additive = workspace::is_additive(table, column);
  std::unordered_map<uint32_t, std::vector<uint32_t>> sets_of_op;
  std::unordered_map<uint32_t, size_t> counts;
  for (uint32_t set = 0; set < sets.size(); ++set) {
    for (uint32_t op : sets[set]) sets_of_op[op].push_back(set);
  }
  for (uint32_t op : all) ++counts[op];
  std::vector<std::optional<double>> totals(sets.size());
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const std::optional<double> number = table::number_in(table.rows[row][column]);
    if (!number) continue;
    double count = 0;
    for (uint32_t op : table.ops[row]) count += static_cast<double>(counts[op]);
    for (uint32_t op : table.ops[row]) {
      for (uint32_t set : sets_of_op[op]) {
        const double so_far = totals[set].value_or(0);
        const double worst = std::isnan(*number) ? *number : std::max(so_far, *number);
        totals[set] = is_additive ? so_far + *number / count : worst;
      }
    }
  }
  return list_of(totals, [&](std::optional<double> total) {
    return total ? workspace::figure_text(table, column, *total) : "";
  });
}

}  // namespace

Overview answer_overview(const Parameters& parameters) {
  Overview overview;
  const auto topic = [&](std::string title, std::string_view name, bool is_bad, const auto& fill) {
    Topic made = {std::move(title), name, is_bad};
    try {
      questions::Arguments controls;
      if (name == "compute") controls = {{"by", "scope"}};
      if (name == "check")
        controls = {{"skip-weights", "true"}};  // Opening a model must not read its weights.
      const auto table = table_named(parameters, name, controls);
      if (table) fill(made, *table);
    } catch (const Error& error) {
      made.highlights = {{error.what()}};
    }
    if (!made.highlights.empty()) overview.topics.push_back(std::move(made));
  };
  topic("Where it went wrong", "compare", true,
        [](Topic& made, const Table& table) { add_verdicts(made, table, "root first-seen"); });
  topic("What that spoiled", "compare", false,
        [](Topic& made, const Table& table) { add_verdicts(made, table, "spoiled differs"); });
  topic("Largest effects of low precision", "losses", false,
        [](Topic& made, const Table& table) { add_largest(made, table, "name", "effect"); });
  topic("Faults", "check", true, [](Topic& made, const Table& table) {
    for (size_t row = 0; row < table.rows.size(); ++row) {
      if (text_in(table, row, "severity") == "fault")
        add(made, table, row, text_in(table, row, "message"), "");
    }
  });
  topic("Totals", "totals", false, add_totals);
  topic("Slowest", "profile", false,
        [](Topic& made, const Table& table) { add_largest(made, table, "name", "time"); });
  topic("Heaviest scopes", "compute", false, [](Topic& made, const Table& table) {
    if (table.rows.size() > 1) add_largest(made, table, "scope", "macs");
  });
  return overview;
}

Figures answer_figures(const Parameters& parameters) {
  const auto stage = parameters.workspace().stage(parameters.stage());
  Figures answer;
  std::vector<std::vector<uint32_t>> sets;
  std::vector<uint32_t> all;
  size_t own = 0;
  if (const std::optional<size_t> key = parameters.number("frame")) {
    const auto outlined = workspace::cached_outline(parameters.workspace(), parameters.view().subject);
    const scene::Outline& outline = outlined->outline;
    const auto found = std::ranges::find(outline.parts, *key, &scene::Part::key);
    if (found == outline.parts.end() || !outlined->sides[1]) return answer;
    std::vector<uint32_t> frames = {static_cast<uint32_t>(found - outline.parts.begin())};
    if (found->like != kNone) {
      const uint32_t frame = frames[0];
      frames = list_of(outline.likes[found->like].instances, [](const auto& parts) { return parts[0]; });
      own = std::ranges::find(frames, frame) - frames.begin();
      for (uint32_t part : frames)
        answer.instances.push_back({scene::title_of(outline.parts[part]), outline.parts[part].key});
    }
    sets = workspace::ops_in_frames(outline, outlined->sides[1]->module, frames);
    all = workspace::ops_in_frames(outline, outlined->sides[1]->module, std::array{0U})[0];
  } else {
    all = list_of(ir::ops_within(stage->module, parameters.op(parameters.stage())), &ir::OpId::index);
    sets = {all};
  }
  for (const Measure& measure : kMeasures) {
    const auto table = table_named(parameters, measure.table);
    if (!table || table->column(measure.column) == table->columns.size()) continue;
    const std::vector<std::string> figures = figures_of(*table, table->column(measure.column), sets, all);
    if (figures[own].empty()) continue;
    for (size_t i = 0; i < answer.instances.size() && answer.figures.empty(); ++i)
      answer.instances[i].figure = figures[i];
    answer.figures.push_back({std::string(measure.label), figures[own]});
  }
  return answer;
}

StageCost answer_cost(const Parameters& parameters) {
  const workspace::Workspace& workspace = parameters.workspace();
  const auto stage =
      std::make_shared<const workspace::OpenStage>(workspace.series().read(parameters.stage()));
  const workspace::Inferred shapes = {stage,
                                      ops::infer(stage->module, {.shapes = workspace.settings().shapes})};
  const analysis::Totals totals = analysis::totals_of(stage->module, shapes.inference);
  const analysis::MemoryUse memory = workspace::memory_of(shapes);
  StageCost cost;
  if (totals.macs_extent == analysis::Extent::Whole) cost.macs = totals.macs;
  if (memory.extent() == analysis::Extent::Whole) cost.peak_bytes = memory.peak_bytes;
  return cost;
}

}  // namespace irscope::routes
