#include <fmt/core.h>

#include "base/text.h"
#include "cli/common.h"
#include "formats/registry.h"
#include "ir/summary.h"

namespace irscope::cli {
namespace {

using NamedValues = std::vector<std::pair<Str, ir::ValueId>>;

NamedValues named_inputs(const ir::Module& module, const ir::Summary& summary) {
  NamedValues inputs;
  for (ir::ValueId id : summary.inputs) inputs.emplace_back(module[id].name, id);
  return inputs;
}

void write_values(const ir::Module& module, const NamedValues& values, JsonWriter& json) {
  json.begin_array();
  for (const auto& [name, id] : values) {
    const ir::Value& value = module[id];
    json.begin_object().field("name", name).field("type", ir::type_text(value.type));
    json.field("dtype", value.type != nullptr ? value.type->dtype : Str())
        .field("place", value.place)
        .key("shape");
    if (value.type == nullptr || !value.type->ranked) {
      json.null().end_object();
      continue;
    }
    json.begin_array();
    for (const ir::Dim& dim : value.type->dims)
      dim.size < 0 && !dim.symbol.empty() ? json.value(dim.symbol) : json.value(dim.size);
    json.end_array().end_object();
  }
  json.end_array();
}

void write_info(const series::Series& series, size_t stage, const ir::Module& module,
                const ir::Summary& summary, Output& out) {
  JsonWriter json(out);
  json.begin_object()
      .field("format", module.format())
      .field("stages", series.stages().size())
      .field("stage", stage);
  json.field("ops", summary.ops)
      .field("operands", summary.operands)
      .field("control_edges", summary.control_edges);
  json.field("weights", summary.weights).field("partial", module.is_partial());
  write_values(module, named_inputs(module, summary), json.key("inputs"));
  write_values(module, summary.outputs, json.key("outputs"));
  json.key("op_counts").begin_object();
  for (const auto& [type, count] : summary.op_counts) json.field(type, count);
  json.end_object().key("graphs").begin_array();
  for (const auto& [key, stages] : series.lines())
    json.begin_object().field("id", key).field("stages", stages).end_object();
  json.end_array().key("warnings").strings(module.warnings()).end_object();
}

void print_values(const ir::Module& module, const char* heading, const NamedValues& values,
                  Console& console) {
  if (values.empty()) return;
  table::Table table = {{heading, "type", "place"}};
  for (const auto& [name, id] : values) {
    table.rows.push_back({name.empty() ? "(unnamed)" : name.string(), ir::type_text(module[id].type),
                          module[id].place.string()});
  }
  console.out << "\n";
  print_table(std::move(table), Style::Text, console);
}

void print_overview(const series::Series& series, size_t stage, const ir::Module& module,
                    const ir::Summary& summary, Console& console) {
  const auto line = [&](std::string_view key, const std::string& text) {
    console.out << fmt::format("{:<8}{}\n", key, printable(text));
  };
  line("file", module.source().path());
  line("format", std::string(formats::format_named(module.format()).title));
  if (series.stages().size() > 1)
    line("stages", fmt::format("{}; this is {}", series.stages().size(), series.describe(stage)));
  std::vector<std::string> figures = {counted(summary.ops, "op"), counted(summary.operands, "operand")};
  if (summary.control_edges > 0) figures.push_back(counted(summary.control_edges, "control edge"));
  if (summary.weights > 0) figures.push_back(counted(summary.weights, "weight"));
  if (!module.functions().empty())
    figures.push_back(counted(module.functions().size(), "shared or unused function"));
  line("graph",
       join(figures, ", ") + (module.is_partial() ? " (PARTIAL: some of it could not be read)" : ""));
  print_values(module, "input", named_inputs(module, summary), console);
  print_values(module, "output", summary.outputs, console);
  console.out << "\n";
}

}  // namespace

int run_info(const Request& request, Console& console) {
  const series::Series series = open_series(request.paths, request, console);
  const size_t stage = one_stage(series, request, console);
  const ir::Module module = series.read(stage);
  const ir::Summary summary = ir::summarize(module);
  if (request.style == Style::Json) {
    write_info(series, stage, module, summary, console.out);
  } else {
    if (request.style == Style::Text) print_overview(series, stage, module, summary, console);
    table::Table counts = {{"ops", "type"}};
    for (const auto& [type, count] : summary.op_counts)
      counts.rows.push_back({static_cast<int64_t>(count), type.string()});
    print_table(std::move(counts), request.style, console);
  }
  console.out.finish();
  for (const std::string& warning : module.warnings()) console.warn(warning);
  return 0;
}

}  // namespace irscope::cli
