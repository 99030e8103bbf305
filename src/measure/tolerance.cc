#include "measure/tolerance.h"

#include <algorithm>
#include <cmath>

namespace irscope::measure {
namespace {

constexpr double kDefaultLimit = 1e-3;
/// The most that rounding to the narrowest float does. More would let a tensor of zeros pass.
constexpr double kWidestLimit = 0.25;

/// Two units in the last place, which is four times what one rounding does.
double rounding_limit(const ir::Coding& coding) {
  return coding.fraction_bits > 0 ? std::min(std::ldexp(2.0, -coding.fraction_bits), kWidestLimit) : 0;
}

}  // namespace

double Tolerance::limit_for(const ir::Coding& expected, const ir::Coding& actual) const {
  if (has_element_test()) return base.value_or(rtol.value_or(max_err.value_or(kDefaultLimit)));
  return std::max({base.value_or(kDefaultLimit), rounding_limit(expected), rounding_limit(actual)});
}

double underflow_error(const ir::Coding& coding) {
  return coding.fraction_bits > 0 ? std::ldexp(1.0, -coding.bias - coding.fraction_bits) : 0;
}

}  // namespace irscope::measure
