#include "routes/tables.h"

#include <algorithm>
#include <numeric>

#include "render/plot.h"
#include "table/totals.h"

namespace irscope::routes {
namespace {

constexpr size_t kMostRows = 1000;
constexpr size_t kMostOpsOfRow = 200;

std::shared_ptr<const table::Table> table_in(const Parameters& parameters) {
  const questions::QuestionTab& tab = parameters.tab();
  return questions::table_of(tab, {parameters.watched->workspace, parameters.stage()},
                             parameters.arguments(*tab.question),
                             ir::OpId(parameters.number("op").value_or(kNone)));
}

/// `running` goes by row, and stands for the column "running share".
TableRow table_row(const table::Table& table, const std::vector<table::Cell>& running, uint32_t index) {
  TableRow row = {index, {}, table.ops[index]};
  for (size_t column = 0; column < table.columns.size(); ++column)
    row.cells.push_back(table::plain_text(
        table.columns[column] == "running share" ? running[index] : table.rows[index][column]));
  row.ops.resize(std::min(row.ops.size(), kMostOpsOfRow));
  return row;
}

size_t main_column(const table::Table& table) {
  for (std::string_view name : {"verdict", "time", "macs", "message", "bytes"}) {
    if (table.column(name) < table.columns.size()) return table.column(name);
  }
  return table.columns.size();
}

/// Names, ids and running totals tell nothing as colours, and a share looks like the figure that it is of.
bool is_worth_colouring(std::string name) {
  std::ranges::replace(name, ' ', '-');
  return ir::is_among(name,
                      "time time-added ratio verdict error cosine macs other bytes result-bytes live-bytes "
                      "live receptive-field "
                      "dtype stream device bound intensity winnable severity");
}

Axis axis_of(const table::Plot::Axis& axis) {
  Axis record = {axis.title, "count", axis.labels};
  if (axis.unit == table::Unit::Bytes) record.unit = "bytes";
  if (axis.unit == table::Unit::Microseconds) record.unit = "time";
  if (axis.is_fractional()) record.unit = axis.unit == table::Unit::Share ? "share" : "real";
  if (axis.is_power_of_ten) record.unit = "power";
  return record;
}

}  // namespace

TablePage answer_table(const Parameters& parameters) {
  const auto table = table_in(parameters);
  const size_t sort = table->column(parameters.text("sort"));
  std::vector<uint32_t> order(table->rows.size());
  std::iota(order.begin(), order.end(), 0);
  if (sort < table->columns.size()) order = table->order_by(sort, parameters.number("descending") > 0);
  const std::vector<table::Cell> running = table::running_shares(*table, order);
  TablePage page = {order.size(), table->plot.has_value(), table->notes};
  for (size_t i = 0; i < table->columns.size(); ++i)
    page.columns.push_back(
        {table->columns[i], table->is_numeric(i), i == main_column(*table),
         is_worth_colouring(table->columns[i]) || (i == 0 && table->columns[i] == "type")});

  const size_t op = parameters.number("op").value_or(kNone);
  const auto is_about_op = [&](uint32_t row) { return std::ranges::count(table->ops[row], op) > 0; };
  const size_t wanted = parameters.number("row").value_or(kNone);
  const bool holds =
      wanted < order.size() && (table->ops[wanted].empty() || op == kNone || is_about_op(wanted));
  const auto found = holds ? std::ranges::find(order, wanted) : std::ranges::find_if(order, is_about_op);
  if (found != order.end()) {
    page.found = found - order.begin();
    page.current = table_row(*table, running, *found);
  }
  const size_t first = parameters.number("first").value_or(0);
  const size_t end = std::min(order.size(), first + parameters.number("count", kMostRows + 1).value_or(100));
  for (size_t i = first; i < end; ++i) page.rows.push_back(table_row(*table, running, order[i]));
  return page;
}

PlotAnswer answer_plot(const Parameters& parameters) {
  const auto table = table_in(parameters);
  if (!table->plot) throw BadRequest("that table has no plot");
  const table::Plot& plot = *table->plot;
  PlotAnswer record = {plot.title, axis_of(plot.x), axis_of(plot.y)};
  for (const std::string& label : plot.groups)
    record.groups.push_back(
        {label, render::hex_of(render::colour_of_group(render::Theme::light(), record.groups.size()))});
  for (const table::Plot::Mark& mark : plot.marks) record.marks.push_back({mark});
  for (const table::Plot::Curve& curve : plot.curves)
    record.curves.push_back({curve.label, list_of(curve.points, [](const auto& point) {
                               return PlotPoint{point.first, point.second};
                             })});
  return record;
}

}  // namespace irscope::routes
