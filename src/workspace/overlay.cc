#include "workspace/overlay.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "base/text.h"
#include "workspace/sums.h"

namespace irscope::workspace {
namespace {

using scene::Tint;

constexpr int kLegendSteps = 5;

/// A tint for each row.
using Tints = std::vector<Tint>;

/// The range of a column's finite numbers.
struct Extent {
  double least = INFINITY;
  double most = -INFINITY;
  double smallest = INFINITY;  ///< The smallest number above 0.
  std::optional<table::Unit> unit;
};

Extent extent_of(const table::Table& table, size_t column) {
  auto [least, most, smallest, unit] = Extent();
  for (const auto& row : table.rows) {
    const double number = table::number_in(row[column]).value_or(NAN);
    if (!std::isfinite(number)) continue;
    least = std::min(least, number);
    most = std::max(most, number);
    if (number > 0) smallest = std::min(smallest, number);
    if (const auto* figure = std::get_if<table::Figure>(&row[column]))
      unit = figure->unit == table::Unit::Bar ? table::Unit::Share : figure->unit;
  }
  if (least > most) least = most = 0;
  return {least, most, smallest, unit};
}

Tints levels_of(const table::Table& table, size_t column, std::vector<scene::LegendEntry>& legend) {
  const auto [least, most, smallest, unit] = extent_of(table, column);
  const double grain = unit ? smallest : 1;
  const bool is_log = least >= 0 && most > 100 * (least + grain);
  const auto scaled = [&](double x) { return is_log ? std::log1p(x / grain) : x; };
  const double range = scaled(most) - scaled(least);
  const auto tint = [&](double x) {
    if (!std::isfinite(x)) return Tint{Tint::Kind::Level, 255};
    return Tint{Tint::Kind::Level,
                static_cast<uint8_t>(range > 0 ? std::lround(255 * (scaled(x) - scaled(least)) / range) : 0)};
  };
  for (int step = kLegendSteps; step-- > 0;) {
    const double at = scaled(least) + range * step / (kLegendSteps - 1);
    const double exact = is_log ? std::expm1(at) * grain : at;
    const double x = std::clamp(unit ? exact : std::round(exact), least, most);
    const std::string label =
        unit ? table::Figure{x, *unit}.text() : with_commas(static_cast<int64_t>(std::min(x, 9e18)));
    if (legend.empty() || legend.back().label != label) legend.push_back({tint(x), label});
  }
  Tints tints(table.rows.size(), {Tint::Kind::Blank});
  for (size_t i = 0; i < tints.size(); ++i) {
    if (const std::optional<double> number = table::number_in(table.rows[i][column]))
      tints[i] = tint(*number);
  }
  return tints;
}

/// A comparison's verdicts are levels, so that a closed frame shows the worst inside it.
Tints verdicts_of(const table::Table& table, size_t column, std::vector<scene::LegendEntry>& legend) {
  const auto level = [](uint8_t value) { return Tint{Tint::Kind::Level, value}; };
  legend.insert(legend.end(),
                {{level(255), "root, or its span"}, {level(100), "spoiled, or differs"}, {level(0), "ok"}});
  Tints tints;
  for (const auto& row : table.rows) {
    const std::string verdict = table::cell_text(row[column]);
    const uint8_t short_of_root = verdict == "ok" ? 0 : 100;
    tints.push_back(level(verdict == "root" || verdict == "first seen" ? 255 : short_of_root));
  }
  return tints;
}

/// Gives each of the most frequent texts its own category. The rest share the last one.
Tints categories_of(const table::Table& table, size_t column, std::vector<scene::LegendEntry>& legend) {
  std::map<std::string, size_t> counts;
  for (size_t i = 0; i < table.rows.size(); ++i)
    counts[table::cell_text(table.rows[i][column])] += table.ops[i].size();
  counts.erase("");
  std::vector<std::pair<std::string, size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, size_t>::second);
  constexpr size_t kLast = Tint::kCategories - 1;
  std::map<std::string, Tint> tint_of = {{"", {Tint::Kind::Blank}}};
  for (size_t i = 0; i < ranked.size(); ++i) {
    const Tint tint =
        tint_of[ranked[i].first] = {Tint::Kind::Category, static_cast<uint8_t>(std::min(i, kLast))};
    if (i <= kLast)
      legend.push_back({tint, i == kLast && ranked.size() > i + 1 ? counted(ranked.size() - i, "other")
                                                                  : ranked[i].first});
  }
  if (ranked.size() > 1) legend.push_back({{Tint::Kind::Mixed}, "several, in a closed frame"});
  Tints tints(table.rows.size());
  std::ranges::transform(table.rows, tints.begin(),
                         [&](const auto& row) { return tint_of[table::cell_text(row[column])]; });
  return tints;
}

/// Writes each op's own figure into its box, unless the box gets a sum.
void label_by(scene::Outline& outline, const ir::Module& module, const table::Table& table, size_t column,
              const std::map<uint32_t, Sum>& sums) {
  std::vector<const table::Cell*> cells(module.ops().size());
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const table::Cell& cell = table.rows[row][column];
    for (uint32_t op : table.ops[row]) {
      if (table::number_in(cell) &&
          (cells[op] == nullptr || table::number_in(cell) > table::number_in(*cells[op])))
        cells[op] = &cell;
    }
  }
  for (scene::Part& part : outline.parts) {
    const table::Cell* cell =
        part.op != nullptr && part.module == &module ? cells[module.id(*part.op).index] : nullptr;
    if (cell != nullptr && !sums.contains(&part - outline.parts.data()))
      part.changes.push_back(table.columns[column] + ": " + table::plain_text(*cell));
  }
}

/// Returns a table of that one column, with the rows of `beside` after those of `table`.
table::Table column_of_both(const table::Table& table, size_t column, const table::Table* beside) {
  table::Table both = {{table.columns[column]}};
  for (const table::Table* source : {&table, beside}) {
    const size_t index = source != nullptr ? source->column(both.columns[0]) : 0;
    for (size_t row = 0; source != nullptr && index < source->columns.size() && row < source->rows.size();
         ++row) {
      both.rows.push_back({source->rows[row][index]});
      both.ops.push_back(source->ops[row]);
    }
  }
  return both;
}

/// Writes on like layers their sum, and its spread over the instances.
void write_sums(scene::Outline& outline, const std::map<uint32_t, Sum>& sums, const table::Table& table,
                size_t column, bool on_every_box) {
  for (const auto& [index, sum] : sums) {
    scene::Part& part = outline.parts[index];
    if (!on_every_box && sum.by_instance.size() < 2) continue;
    const auto text = [&](double number) { return figure_text(table, column, number); };
    part.changes.push_back(table.columns[column] + ": " + text(sum.total) +
                           (sum.by_instance.size() > 1 ? " in all" : ""));
    if (sum.by_instance.size() < 2) continue;
    const auto [least, most] = std::ranges::minmax(sum.by_instance | std::views::values);
    part.changes.push_back((text(least) == text(most) ? "" : text(least) + " to ") + text(most) + " each");
  }
}

/// An op that has no box of its own must not hide that it is a root.
void join_rows(scene::Outline& outline, const Buckets<>& children) {
  const std::vector<uint32_t> homes = homes_of(outline, children);
  for (uint32_t part = 0; part < homes.size(); ++part) {
    if (homes[part] == kNone) continue;
    outline.parts[homes[part]].tint = outline.parts[homes[part]].tint.joined(outline.parts[part].tint);
  }
}

/// A figure that has no sum, such as an error, is the worst of any instance.
void join_twins(scene::Outline& outline) {
  for (size_t index = outline.likes.size(); index-- > 0;) {
    const scene::LikeLayers& like = outline.likes[index];
    for (const std::vector<uint32_t>& instance : like.instances) {
      for (size_t i = 0; i < instance.size(); ++i) {
        Tint& tint = outline.parts[like.instances[like.shown][i]].tint;
        tint = tint.joined(outline.parts[instance[i]].tint);
      }
    }
  }
}

}  // namespace

void colour_by(scene::Outline& outline, const ir::Module& module, const table::Table& table, size_t column,
               const table::Table* beside, bool writes_figures) {
  table::Table both = column_of_both(table, column, beside);
  const auto sums =
      is_additive(table, column) ? sums_of(outline, module, table, column) : std::map<uint32_t, Sum>();
  const auto is_box = [&](uint32_t part) {
    return !outline.parts[part].is_frame || !outline.parts[part].is_open;
  };
  const size_t first_sum = both.rows.size();
  const auto unit = extent_of(table, column).unit;
  for (const auto& [part, sum] : sums) {
    if (!is_box(part)) continue;
    both.rows.push_back({unit ? table::Cell(table::Figure{sum.total, *unit})
                              : table::Cell(static_cast<int64_t>(std::min(sum.total, 9e18)))});
    both.ops.emplace_back();
  }
  // The verdicts of a slowdown are plain categories.
  const bool has_roots = both.columns[0] == "verdict" && table.column("error") < table.columns.size();
  const auto of_text = has_roots ? verdicts_of : categories_of;
  const Tints tints = (both.is_numeric(0) ? levels_of : of_text)(both, 0, outline.legend);
  outline.legend.push_back({{Tint::Kind::Blank}, "none"});
  Tints by_op(module.ops().size(), {Tint::Kind::Blank});
  for (size_t row = 0; row < table.rows.size(); ++row) {
    for (uint32_t op : table.ops[row]) by_op[op] = by_op[op].joined(tints[row]);
  }
  for (scene::Part& part : outline.parts)
    part.tint = part.op != nullptr && part.module == &module ? by_op[module.id(*part.op).index]
                                                             : Tint{Tint::Kind::Blank};
  const Buckets<> children = outline.children();
  if (has_roots) join_rows(outline, children);
  join_twins(outline);
  size_t row = first_sum;
  for (const auto& [part, sum] : sums) {
    if (!is_box(part)) continue;
    // A frame takes the highest level inside it, and that may be over a sum with negative terms.
    for (uint32_t inner : scene::Outline::subtree(children, part)) outline.parts[inner].tint = tints[row];
    ++row;
  }
  if (writes_figures) label_by(outline, module, table, has_roots ? table.column("error") : column, sums);
  write_sums(outline, sums, table, column, writes_figures);
}

}  // namespace irscope::workspace
