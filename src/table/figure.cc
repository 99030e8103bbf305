#include "table/figure.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace irscope::table {
namespace {

constexpr int kBarLength = 10;

std::string bar_of(double share) {
  constexpr std::array kEighths = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  auto eighths = static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * 8 * kBarLength));
  std::string bar;
  for (int i = 0; i < kBarLength; ++i, eighths -= 8) bar += kEighths[std::clamp(eighths, 0, 8)];
  return bar;
}

}  // namespace

std::string Figure::text() const {
  if (!std::isfinite(value)) return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
  switch (unit) {
    case Unit::Count:
      return std::abs(value) < 1e7 ? with_commas(std::llround(value)) : in_thousands(value);
    case Unit::Share:
      return fmt::format("{:.1f}%", 100 * value);
    case Unit::Bar:
      return fmt::format("{} {:5.1f}%", bar_of(value), 100 * value);
    case Unit::Bytes:
      return bytes_text(value);
    case Unit::Microseconds:
      return time_text(value);
    case Unit::OpsPerSecond:
      return in_thousands(value) + (value < 999.5 ? " " : "") + "FLOP/s";
    case Unit::BytesPerSecond:
      return bytes_text(value) + "/s";
    default:
      return fmt::format("{:.4g}", value);
  }
}

}  // namespace irscope::table
