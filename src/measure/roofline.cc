#include "measure/roofline.h"

#include <fmt/core.h>

#include <cmath>

namespace irscope::measure {
namespace {

double seconds_at(std::optional<double> amount, double peak) {
  return peak > 0 ? amount.value_or(0) / peak : 0;
}

}  // namespace

void Roofline::fill_from(std::span<const TimedWork> kernels) {
  Roofline best;
  for (const TimedWork& work : kernels) {
    if (work.us <= 0) continue;
    best.operations_per_second =
        std::max(best.operations_per_second, work.operations.value_or(0) / work.us * 1e6);
    best.bytes_per_second = std::max(best.bytes_per_second, work.bytes.value_or(0) / work.us * 1e6);
  }
  if (operations_per_second == 0) operations_per_second = best.operations_per_second;
  if (bytes_per_second == 0) bytes_per_second = best.bytes_per_second;
}

std::optional<double> Roofline::winnable_us(const TimedWork& work) const {
  if (bound_of(work).empty()) return std::nullopt;
  const double seconds =
      std::max(seconds_at(work.operations, operations_per_second), seconds_at(work.bytes, bytes_per_second));
  return std::max(work.us - seconds * 1e6, 0.0);
}

std::string_view Roofline::bound_of(const TimedWork& work) const {
  if (!work.operations || !work.bytes) return "";
  return seconds_at(work.operations, operations_per_second) > seconds_at(work.bytes, bytes_per_second)
             ? "compute"
             : "memory";
}

table::Plot Roofline::plot(std::span<const TimedWork> kernels) const {
  table::Plot plot = {
      .title = fmt::format("Roofline at {} and {}",
                           table::Figure{operations_per_second, table::Unit::OpsPerSecond}.text(),
                           table::Figure{bytes_per_second, table::Unit::BytesPerSecond}.text()),
      .x = {.title = "operations per byte", .is_power_of_ten = true},
      .y = {.title = "operations per second", .is_power_of_ten = true},
      .groups = {"bound by memory", "bound by compute"}};
  if (operations_per_second <= 0 || bytes_per_second <= 0) return plot;
  const double roof = std::log10(operations_per_second);
  const double ridge = roof - std::log10(bytes_per_second);
  std::array<double, 3> corners = {ridge - 1, ridge + 1, roof - 1};  // Left, right and bottom.
  double longest = 0;
  for (uint32_t row = 0; row < kernels.size(); ++row) {
    const TimedWork& work = kernels[row];
    if (!work.intensity() || work.us <= 0) continue;
    const double x = std::log10(*work.intensity());
    const double y = std::log10(*work.operations / work.us * 1e6);
    plot.marks.push_back({x, x, y, y, row, static_cast<uint8_t>(bound_of(work) == "compute" ? 1 : 0)});
    corners = {std::min(corners[0], x), std::max(corners[1], x), std::min(corners[2], y)};
    longest = std::max(longest, work.us);
  }
  const double left = std::floor(corners[0] - 0.1);
  const double right = std::ceil(corners[1] + 0.1);
  const double height = roof - std::min(corners[2], roof + left - ridge);
  // A mark's area grows with its time. A plot is about two and a half times as wide as it is high.
  for (table::Plot::Mark& mark : plot.marks) {
    const double size = 0.003 + 0.007 * std::sqrt(kernels[mark.row].us / longest);
    const double dx = size * (right - left);
    const double dy = 2.5 * size * height;
    mark = {mark.x0 - dx, mark.x1 + dx, mark.y0 - dy, mark.y1 + dy, mark.row, mark.group};
  }
  plot.curves.push_back({"the peaks", {{left, roof + left - ridge}, {ridge, roof}, {right, roof}}});
  return plot;
}

}  // namespace irscope::measure
