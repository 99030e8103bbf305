#include "formats/precise_time.h"

#include <gtest/gtest.h>

#include "formats/trace/items.h"

namespace irscope::formats::trace {
namespace {

TEST(PreciseTime, KeepsNanosecondsSince1970) {
  const PreciseTime earlier = precise_number("1767225600123456.001").value();
  EXPECT_NEAR((precise_number("1767225600123456.789").value() - earlier).value(), 0.788, 1e-12);
  EXPECT_NEAR((precise_number("1767225600123456004").value() / 1000 - earlier).value(), 0.003, 1e-12);
  EXPECT_LT(earlier, precise_number("1767225600123456.002").value());
}

}  // namespace
}  // namespace irscope::formats::trace
