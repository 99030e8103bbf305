#pragma once

#include <cmath>
#include <compare>
#include <cstdint>

namespace irscope::formats {

/// A time with more digits than a double has, which microseconds since 1970 with a fraction need. It is the
/// sum of two doubles, of which the second holds what the first has rounded off.
class PreciseTime {
 public:
  constexpr PreciseTime(double number = 0) : high_(number) {}
  static PreciseTime of_integer(uint64_t number) {
    constexpr uint64_t kLowBits = 0xFFFFFFFF;
    return sum_of(static_cast<double>(number & ~kLowBits), static_cast<double>(number & kLowBits));
  }

  /// The nearest double.
  double value() const { return high_; }

  friend PreciseTime operator+(PreciseTime a, PreciseTime b) {
    const PreciseTime highs = sum_of(a.high_, b.high_);
    return sum_of(highs.high_, highs.low_ + a.low_ + b.low_);
  }
  PreciseTime operator-() const { return {-high_, -low_}; }
  friend PreciseTime operator-(PreciseTime a, PreciseTime b) { return a + -b; }
  PreciseTime operator/(double divisor) const {
    const double quotient = high_ / divisor;
    return sum_of(quotient, (std::fma(-quotient, divisor, high_) + low_) / divisor);
  }
  auto operator<=>(const PreciseTime&) const = default;

 private:
  constexpr PreciseTime(double high, double low) : high_(high), low_(low) {}

  /// Knuth's TwoSum, which is exact.
  static PreciseTime sum_of(double a, double b) {
    const double sum = a + b;
    const double part_of_b = sum - a;
    return {sum, std::isfinite(sum) ? (a - (sum - part_of_b)) + (b - part_of_b) : 0};
  }

  double high_;
  double low_ = 0;
};

}  // namespace irscope::formats
