#pragma once

#include <cmath>

namespace irscope {

/// A number as `mantissa` × 2^`exponent`, which may be beyond the range of a double.
struct Scaled {
  double mantissa = 0;
  int exponent = 0;

  double value() const { return std::ldexp(mantissa, exponent); }
  friend double operator/(Scaled a, Scaled b) {
    return std::ldexp(a.mantissa / b.mantissa, a.exponent - b.exponent);
  }
};

/// A sum of products of finite doubles that neither overflows nor underflows. As in Blue's algorithm for
/// norms, very large and very small terms are scaled, and summed apart.
class ProductSum {
 public:
  void add(double a, double b) {
    const double size = std::abs(a * b);
    if (size > 1e280) {
      large_ += (a / kScale) * (b / kScale);
    } else if (size >= 1e-280) {
      ordinary_ += a * b;
    } else if (a != 0 && b != 0) {
      small_ += (a * kScale) * (b * kScale);
    }
  }
  void add(const ProductSum& other) {
    large_ += other.large_;
    ordinary_ += other.ordinary_;
    small_ += other.small_;
  }

  /// The square root of the sum's magnitude, with the sum's sign.
  Scaled root() const {
    const auto signed_root = [](double x) { return std::copysign(std::sqrt(std::abs(x)), x); };
    if (large_ != 0) return {signed_root(large_ + ordinary_ / kScale / kScale), kExponent};
    if (ordinary_ != 0) return {signed_root(ordinary_ + small_ / kScale / kScale), 0};
    return {signed_root(small_), -kExponent};
  }

 private:
  static constexpr int kExponent = 550;
  static constexpr double kScale = 0x1p550;

  double large_ = 0;
  double ordinary_ = 0;
  double small_ = 0;
};

}  // namespace irscope
