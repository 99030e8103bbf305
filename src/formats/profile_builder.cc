#include "formats/profile_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "ir/type.h"

namespace irscope::formats {
namespace {

constexpr size_t kMostProfileWarnings = 20;

/// Appends the tensor's shape, and adds its size to `bytes` or makes that unknown.
void tally_tensor(const TimedTensor& tensor, std::vector<std::string>& shapes,
                  std::optional<int64_t>& bytes) {
  std::vector<ir::Dim> dims;
  for (int64_t size : tensor.dims.value_or(std::vector<int64_t>())) dims.push_back({.size = size});
  const ir::Type type{.ranked = tensor.dims.has_value(), .dims = dims};
  shapes.push_back(ir::shape_text(&type));
  const std::optional<int64_t> count = ir::element_count(&type);
  const size_t width = ir::dtype_bytes(tensor.dtype);
  int64_t size = 0;
  if (!bytes || !count || width == 0 || __builtin_mul_overflow(*count, width, &size) ||
      __builtin_add_overflow(*bytes, size, &*bytes))
    bytes.reset();
}

}  // namespace

std::vector<int64_t> dims_in(std::string_view text) {
  constexpr std::string_view kAround = "[]{}()\" \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(kAround), text.size()));
  text = text.substr(0, text.find_last_not_of(kAround) + 1);
  std::vector<int64_t> dims;
  for (std::string_view dim : split(text, ','))
    dims.push_back(std::max<int64_t>(parse_int(trim(dim)).value_or(-1), -1));
  return dims;
}

void set_tensors(ir::Timing& timing, std::span<const TimedTensor> inputs,
                 std::span<const TimedTensor> outputs) {
  if (!outputs.empty()) timing.bytes = 0;
  for (const TimedTensor& tensor : inputs) {
    tally_tensor(tensor, timing.input_shapes, timing.bytes);
    timing.input_dtypes.push_back(tensor.dtype);
  }
  for (const TimedTensor& tensor : outputs) tally_tensor(tensor, timing.output_shapes, timing.bytes);
}

std::pair<uint32_t, bool> ProfileBuilder::row(std::initializer_list<std::string_view> key) {
  key_.clear();
  for (std::string_view part : key) key_.append(part) += '\0';
  const auto [found, is_new] = rows_.try_emplace(key_, static_cast<uint32_t>(profile_.timings.size()));
  if (is_new) profile_.timings.emplace_back();
  return {found->second, is_new};
}

void ProfileBuilder::add_time(uint32_t row, double us, int64_t calls) {
  std::optional<ir::Duration>& time = profile_.timings[row].device;
  if (!time) time.emplace();
  time->us += us;
  time->calls += calls;
  time->squares += us * us / static_cast<double>(std::max<int64_t>(calls, 1));
}

void ProfileBuilder::add_execution(Execution execution) {
  if (executions_ != nullptr && std::isfinite(execution.start_us.value()))
    executions_->push_back(std::move(execution));
}

bool ProfileBuilder::accepts(std::optional<double> us, size_t offset, std::string_view name) {
  constexpr double kLongest = 1e18;  // No sum of such times overflows.
  if (us && *us >= 0 && *us < kLongest) return true;
  const std::string cause = us ? fmt::format("lasts {} us", *us) : "has no time that can be read";
  add_error(offset, fmt::format("\"{}\" {}, so it is left out", printable(elide(name, 60)), cause));
  return false;
}

void ProfileBuilder::warn(size_t offset, std::string_view cause) {
  if (profile_.warnings.size() < kMostProfileWarnings) {
    profile_.warnings.push_back(fmt::format("{}: {}", source_.location(offset), cause));
  } else if (suppressed_warnings_++ == 0) {
    first_suppressed_offset_ = offset;
  }
}

void ProfileBuilder::add_error(size_t offset, std::string_view cause) {
  profile_.is_partial = true;
  warn(offset, cause);
}

void ProfileBuilder::stop(size_t offset, std::string_view cause) {
  profile_.is_partial = true;
  profile_.warnings.push_back(fmt::format("{}: {}", source_.location(offset), cause));
}

void ProfileBuilder::each_timed_row(csv::Reader reader, size_t column,
                                    const std::function<void(const csv::Row&, double, char)>& visit) {
  const csv::Row& header = reader.header();
  const std::optional<char> shown = reader.decimal_mark(column);
  if (!shown)
    warn(header.offset,
         "a comma in a time is taken to set thousands apart; if it is a decimal comma, save "
         "the file with decimal points");
  const char mark = shown.value_or('.');
  const size_t width = header.cells.size();
  for (csv::Row row; reader.next(row);) {
    while (row.cells.size() > width && row.cells.back().empty()) row.cells.pop_back();
    if (!row.is_ended && row.cells.size() < width) {
      stop(row.offset, "the file ends inside this row, which is left out");
    } else if (row.cells.size() > width) {
      add_error(row.offset, "this row has more cells than the header, so it is left out");
    } else if (const auto us = csv::number(row[column], mark); accepts(us, row.offset, row[column])) {
      visit(row, *us, mark);
    }
  }
}

ir::Profile ProfileBuilder::finish() {
  if (suppressed_warnings_ > 0)
    profile_.warnings.push_back(fmt::format("{}: {} from here on", source_.location(first_suppressed_offset_),
                                            counted(suppressed_warnings_, "more fault")));
  if (!source_.damage().empty()) stop(source_.bytes().size(), source_.damage());
  std::vector<uint32_t> kept_before = {0};
  for (const ir::Timing& timing : profile_.timings)
    kept_before.push_back(kept_before.back() + (timing.device || timing.host ? 1 : 0));
  for (ir::TimedCall& call : profile_.calls) call.timing = kept_before[call.timing];
  std::erase_if(profile_.timings, [](const ir::Timing& timing) { return !timing.device && !timing.host; });
  return std::move(profile_);
}

}  // namespace irscope::formats
