#include "measure/losses.h"

#include <fmt/core.h>

#include <cmath>

#include "codec/json.h"

namespace irscope::measure {
namespace {

struct LossColumn {
  const char* key;
  const char* title;
  table::Unit unit = table::Unit::Plain;
};

constexpr auto kLossColumns = std::to_array<LossColumn>({{"effect", "effect"},
                                                         {"sqnr_db", "own dB"},
                                                         {"weights_db", "weights dB"},
                                                         {"activations_db", "activations dB"},
                                                         {"built_up_db", "built up dB"},
                                                         {"clipped", "clipped", table::Unit::Share}});

/// JSON spells a number that is not finite as text.
std::optional<double> real_in(const json::Value& value) {
  if (value.is_number()) return value.as_real();
  return value.is_string() ? std::optional<double>(value.as_string() == "-inf" ? -INFINITY : INFINITY)
                           : std::nullopt;
}

/// Each step is a mark for the first layer that it kept.
table::Plot plot_of_search(const json::Value& steps, const json::Value& rows) {
  table::Plot plot = {"The error as layers are kept in float",
                      {"share of the work in float", table::Unit::Share},
                      {"error of the outputs", table::Unit::Plain}};
  table::Plot::Curve& curve = plot.curves.emplace_back();
  plot.groups = {"a layer that is kept"};
  double width = 0;
  double height = 0;
  for (const json::Value& step : steps.items()) {
    if (!step["error"].is_number()) continue;
    const auto [x, y] = curve.points.emplace_back(step["float_share"].as_real(), step["error"].as_real());
    width = std::max(width, x / 200);
    height = std::max(height, y / 100);
    const auto row = std::ranges::find(rows.items(), step["added"][0].as_string(),
                                       [](const json::Value& layer) { return layer["name"].as_string(); });
    if (row != rows.items().end())
      plot.marks.push_back({x, x, y, y, static_cast<uint32_t>(row - rows.items().begin())});
  }
  for (table::Plot::Mark& mark : plot.marks)
    mark = {mark.x0 - width, mark.x0 + width, mark.y0 - height, mark.y0 + height, mark.row};
  return plot;
}

}  // namespace

table::Table loss_table(const Source& report, const ir::Module* module) {
  const json::Document document = json::Document::salvage(report.bytes());
  const json::Value& root = document.root();
  if (!root["keep"].is_array() || !root["rows"].is_array() || document.error())
    throw Error(report.path() + ": it is no whole report; write one with `irscope precision … --json`");
  TextMap<uint32_t> producers;
  for (const ir::Value& value : module != nullptr ? module->values() : std::span<const ir::Value>()) {
    if (value.op) producers[value.name] = value.op.index;
  }
  for (const ir::Op& op : module != nullptr ? module->ops() : std::span<const ir::Op>())
    producers[op.name] = module->id(op).index;
  producers.erase("");
  table::Table table = {{"name", "type"}};
  for (const LossColumn& column : kLossColumns) table.columns.emplace_back(column.title);
  table.columns.emplace_back("cause");
  for (const json::Value& layer : root["rows"].items()) {
    std::vector<table::Cell>& cells = table.rows.emplace_back();
    for (const char* key : {"name", "type"}) cells.emplace_back(std::string(layer[key].as_string()));
    for (const LossColumn& column : kLossColumns)
      cells.push_back(table::cell_of(real_in(layer[column.key]), column.unit));
    cells.emplace_back(std::string(layer["cause"].as_string()));
    const auto found = producers.find(layer["name"].as_string());
    table.ops.push_back(found != producers.end() ? std::vector{found->second} : std::vector<uint32_t>());
  }
  const auto absent = static_cast<size_t>(std::ranges::count_if(table.ops, &std::vector<uint32_t>::empty));
  if (module != nullptr && absent > 0)
    table.notes.push_back(fmt::format("this graph lacks {} of the report, which is about the float model",
                                      counted(absent, "layer")));
  if (root["steps"].size() > 1) table.plot = plot_of_search(root["steps"], root["rows"]);
  return table;
}

}  // namespace irscope::measure
