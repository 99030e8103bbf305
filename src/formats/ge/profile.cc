#include "formats/ge/profile.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "formats/ge/dtypes.h"
#include "formats/trace/items.h"

namespace irscope::formats::ge {
namespace {

constexpr std::string_view kTaskDuration = "Task Duration(us)";

/// msprof quotes a list twice, and leaves a scalar's place in it empty.
std::vector<std::string_view> summary_list(std::string_view cell) {
  if (cell.empty() || cell == "N/A") return {};
  if (cell.starts_with('"')) cell.remove_prefix(1);
  if (cell.ends_with('"')) cell.remove_suffix(1);
  std::vector<std::string_view> items;
  for (size_t at = 0; at <= cell.size(); at += items.back().size() + 1)
    items.push_back(cell.substr(at, cell.find(';', at) - at));
  return items;
}

std::vector<TimedTensor> summary_tensors(std::string_view shapes, std::string_view dtypes) {
  const std::vector<std::string_view> all_dims = summary_list(shapes);
  const std::vector<std::string_view> names = summary_list(dtypes);
  std::vector<TimedTensor> tensors;
  for (size_t i = 0; i < all_dims.size(); ++i) {
    std::string_view name = i < names.size() ? trim(names[i]) : "";
    if (name.starts_with("DT_")) name.remove_prefix(3);
    if (name == "UNDEFINED" || name == "NULL") continue;  // An optional input that was not given.
    const std::string full = fmt::format("DT_{}", name);
    const std::string_view dtype = dtype_named(full);
    tensors.push_back({std::string(dtype == full ? name : dtype), dims_in(all_dims[i])});
  }
  return tensors;
}

bool is_op_summary(const Source& source) {
  const std::optional<csv::Reader> table = csv::Reader::under_header(source.bytes(), kTaskDuration);
  return table && table->column("Op Name");
}

void read_op_summary(ProfileBuilder& builder) {
  const csv::Reader table = csv::Reader::under_header(builder.source().bytes(), kTaskDuration).value();
  const auto name = table.column("Op Name");
  const auto type = table.column("OP Type");
  const auto inputs = table.column("Input Shapes");
  const auto input_dtypes = table.column("Input Data Types");
  const auto outputs = table.column("Output Shapes");
  const auto output_dtypes = table.column("Output Data Types");
  const auto device = table.column("Device_id");
  const auto stream = table.column("Stream ID");
  auto start = table.column("Task Start Time(us)");
  if (!start) start = table.column("Start Time(us)");
  const auto visit = [&](const csv::Row& task, double us, char mark) {
    if (task[name].empty()) {
      builder.lose(task.offset, "this row has no Op Name, so it is left out");
      return;
    }
    if (task[type].empty() && lower(task[name]) == "total") {
      builder.warn(task.offset, "this row is taken for a total, and is left out");
      return;
    }
    const auto [row, is_new] =
        builder.row({task[name], task[type], task[inputs], task[input_dtypes], task[outputs]});
    if (is_new) {
      builder[row].name = task[name];
      if (task[type] != "N/A") builder[row].type = task[type];
      set_tensors(builder[row], summary_tensors(task[inputs], task[input_dtypes]),
                  summary_tensors(task[outputs], task[output_dtypes]));
    }
    builder.add_time(row, us);
    std::optional<long double> start_us = mark == '.' ? trace::precise_number(task[start]) : std::nullopt;
    if (!start_us) start_us = csv::number(task[start], mark);
    if (start_us) {
      const std::string place = device ? fmt::format("device {} ", task[device]) : "";
      builder.place({row, fmt::format("{}stream {}", place, task[stream]), *start_us, us});
    }
  };
  builder.each_timed_row(table, table.column(kTaskDuration).value(), visit);
  builder.note("Tasks on different streams can overlap, so the total can exceed the time that passed.");
}

}  // namespace

const ProfileFormat kOpSummary = {"ascend-op-summary", false, is_op_summary, read_op_summary};

}  // namespace irscope::formats::ge
