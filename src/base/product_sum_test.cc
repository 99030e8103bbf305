#include "base/product_sum.h"

#include <gtest/gtest.h>

namespace irscope {
namespace {

Scaled norm(double a, double b) {
  ProductSum sum;
  sum.add(a, a);
  sum.add(b, b);
  return sum.root();
}

TEST(ProductSum, GivesTheNormAtEveryMagnitude) {
  for (int exponent = -1020; exponent <= 1020; exponent += 5) {
    const double unit = std::ldexp(1, exponent);
    EXPECT_DOUBLE_EQ(norm(3 * unit, 4 * unit).value(), 5 * unit) << exponent;
  }
}

TEST(ProductSum, DividesNormsThatNoDoubleHolds) {
  EXPECT_DOUBLE_EQ(norm(1.6e308, 1.6e308) / norm(0.8e308, 0.8e308), 2);
}

TEST(ProductSum, KeepsTheSign) {
  ProductSum sum;
  sum.add(-1e200, 4e200);
  EXPECT_DOUBLE_EQ(sum.root().value(), -2e200);
}

}  // namespace
}  // namespace irscope
