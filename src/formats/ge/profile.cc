#include "formats/ge/profile.h"

#include <fmt/core.h>

#include <set>

#include <algorithm>

#include "base/text.h"
#include "formats/ge/dtypes.h"
#include "formats/trace/items.h"

namespace irscope::formats::ge {
namespace {

/// msprof quotes a list twice, and leaves the entry of a scalar empty.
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

/// The columns that msprof's op_summary and torch_npu's kernel_details name differently.
struct Headings {
  std::string_view duration;
  std::string_view name;
  std::string_view type;
};

constexpr Headings kSummaryHeadings = {"Task Duration(us)", "Op Name", "OP Type"};
constexpr Headings kDetailsHeadings = {"Duration(us)", "Name", "Type"};

std::optional<std::pair<csv::Reader, Headings>> table_in(const Source& source) {
  if (const auto table = csv::Reader::under_header(source.bytes(), kSummaryHeadings.duration);
      table && table->column(kSummaryHeadings.name))
    return std::pair(*table, kSummaryHeadings);
  const auto table = csv::Reader::under_header(source.bytes(), "Accelerator Core");
  const bool is_details =
      table && table->column(kDetailsHeadings.name) && table->column(kDetailsHeadings.duration);
  return is_details ? std::optional(std::pair(*table, kDetailsHeadings)) : std::nullopt;
}

bool is_op_summary(const Source& source) { return table_in(source).has_value(); }

void read_op_summary(ProfileBuilder& builder) {
  const auto [table, headings] = table_in(builder.source()).value();
  const auto name = table.column(headings.name);
  const auto type = table.column(headings.type);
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
      builder.add_error(task.offset, "this row has no Op Name, so it is left out");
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
    std::optional<PreciseTime> start_us = mark == '.' ? trace::precise_number(task[start]) : std::nullopt;
    if (!start_us) start_us = csv::number(task[start], mark);
    if (start_us) {
      const std::string prefix = device ? fmt::format("device {} ", task[device]) : "";
      builder.add_execution({row, fmt::format("{}stream {}", prefix, task[stream]), *start_us, us});
    }
  };
  builder.each_timed_row(table, table.column(headings.duration).value(), visit);
  builder.note("Tasks on different streams can overlap, so the total can exceed the time that passed.");
}

/// Ascend's tools write a table of kernels beside their timeline, and cut a long table into slices that each
/// repeat the header. Returns null unless the files are the slices of exactly one table.
std::shared_ptr<const Source> join_slices(std::span<const std::shared_ptr<const Source>> tables) {
  constexpr std::string_view kSlice = "_slice_";
  if (tables.size() == 1) return tables[0];
  const auto stem = [&](const std::string& path) { return path.substr(0, path.rfind(kSlice)); };
  std::string whole;
  std::set<std::string> slices;
  for (const std::shared_ptr<const Source>& table : tables) {
    const std::string& path = table->path();
    if (stem(path) != stem(tables[0]->path())) return nullptr;
    // A second export repeats the slice numbers with a later timestamp.
    const size_t number_end = path.find_first_not_of("0123456789", stem(path).size() + kSlice.size());
    if (!slices.insert(path.substr(0, number_end)).second) return nullptr;
    whole.append(table->bytes()) += '\n';
  }
  return tables[0]->with_bytes(std::move(whole));
}

}  // namespace

const ProfileFormat kOpSummary = {"ascend-op-summary", false, is_op_summary, read_op_summary, join_slices};

}  // namespace irscope::formats::ge
