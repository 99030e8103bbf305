#include "server/tables.h"

#include <algorithm>
#include <numeric>

#include "render/plot.h"
#include "table/totals.h"

namespace irscope::server {
namespace {

constexpr size_t kMostRows = 1000;
constexpr size_t kMostOpsOfRow = 200;

/// `running` goes by row, and stands for the column "running share".
void write_row(const table::Table& table, const std::vector<table::Cell>& running, uint32_t row,
               JsonWriter& json) {
  json.begin_object().field("index", row).key("cells").begin_array();
  for (size_t column = 0; column < table.columns.size(); ++column)
    json.value(
        table::plain_text(table.columns[column] == "running share" ? running[row] : table.rows[row][column]));
  json.end_array().key("ops").begin_array();
  for (uint32_t id : std::span(table.ops[row]).first(std::min(table.ops[row].size(), kMostOpsOfRow)))
    json.value(id);
  json.end_array().end_object();
}

void write_axis(const table::Plot::Axis& axis, JsonWriter& json) {
  using enum table::Unit;
  json.begin_object().field("title", axis.title);
  json.field("unit", axis.is_power_of_ten        ? "power"
                     : axis.unit == Bytes        ? "bytes"
                     : axis.unit == Microseconds ? "time"
                                                 : "count");
  json.key("labels").strings(axis.labels).end_object();
}

}  // namespace

void answer_table(const Question& question, JsonWriter& json) {
  const auto table = question.workspace().table(question.stage(), question.table("table"));
  const size_t sort = table->column(question.text("sort"));
  std::vector<uint32_t> order(table->rows.size());
  std::iota(order.begin(), order.end(), 0);
  if (sort < table->columns.size()) order = table->order_by(sort, question.number("descending") > 0);
  const std::vector<table::Cell> running = table::running_shares(*table, order);
  json.begin_object().field("total", order.size()).field("has_plot", table->plot.has_value());
  json.key("notes").strings(table->notes).key("columns").begin_array();
  for (size_t i = 0; i < table->columns.size(); ++i)
    json.begin_object().field("name", table->columns[i]).field("numeric", table->is_numeric(i)).end_object();
  const size_t op = question.number("op").value_or(kNone);
  const auto is_about_op = [&](uint32_t row) { return std::ranges::count(table->ops[row], op) > 0; };
  const size_t wanted = question.number("row").value_or(kNone);
  const bool holds =
      wanted < order.size() && (table->ops[wanted].empty() || op == kNone || is_about_op(wanted));
  const auto found = holds ? std::ranges::find(order, wanted) : std::ranges::find_if(order, is_about_op);
  json.end_array().field("found", found != order.end() ? found - order.begin() : -1).key("current");
  found != order.end() ? write_row(*table, running, *found, json) : void(json.null());
  json.key("rows").begin_array();
  const size_t first = question.number("first").value_or(0);
  for (size_t i = first;
       i < std::min(order.size(), first + question.number("count", kMostRows + 1).value_or(100)); ++i)
    write_row(*table, running, order[i], json);
  json.end_array().end_object();
}

void answer_plot(const Question& question, JsonWriter& json) {
  const auto table = question.workspace().table(question.stage(), question.table("table"));
  if (!table->plot) throw BadRequest("that table has no plot");
  const table::Plot& plot = *table->plot;
  write_axis(plot.x, json.begin_object().field("title", plot.title).key("x"));
  write_axis(plot.y, json.key("y"));
  json.key("groups").begin_array();
  for (size_t i = 0; i < plot.groups.size(); ++i)
    json.begin_object()
        .field("label", plot.groups[i])
        .field("colour", render::hex_of(render::colour_of_group(render::Theme::light(), i)))
        .end_object();
  json.end_array().key("marks").begin_array();
  for (const table::Plot::Mark& it : plot.marks)
    json.begin_array()
        .exact(it.x0)
        .exact(it.x1)
        .exact(it.y0)
        .exact(it.y1)
        .value(it.row)
        .value(int{it.group})
        .end_array();
  json.end_array().key("curves").begin_array();
  for (const table::Plot::Curve& curve : plot.curves) {
    json.begin_object().field("label", curve.label).key("points").begin_array();
    for (const auto& [x, y] : curve.points) json.begin_array().exact(x).exact(y).end_array();
    json.end_array().end_object();
  }
  json.end_array().end_object();
}

}  // namespace irscope::server
