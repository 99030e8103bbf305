#include "measure/elements.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/parallel.h"
#include "base/product_sum.h"
#include "platform/simd.h"

namespace irscope::measure {
namespace {

/// A block has few enough elements that its sums stay accurate in single precision.
constexpr size_t kBlock = 2048;
constexpr size_t kBlocksPerJob = 1024;
constexpr double kMaskValue = 1e30;
/// Models also mask with -1e9, which is no sign of a mask unless the other side has clamped it.
constexpr double kSmallMaskValue = 1e9;
constexpr double kLargestHalf = 65504;
/// Converters to float16 clamp to this, or to the largest number.
constexpr double kConverterClamp = 1e4;
/// There is no relative error where zeros are expected. There this fraction of the limit passes as noise,
/// which by default is float32's rounding of numbers near 1.
constexpr double kNoiseNearZero = 1e-4;
/// Underflow no longer excuses a relative error of this size or more.
constexpr double kMostUnderflow = 0.5;

/// Allows 1% of slack, because a score is added to a mask before the softmax and moves it a little.
bool is_near(double size, double mask) { return std::abs(size - mask) <= mask / 100; }

/// Returns whether one number is a mask, and the other is what a narrower float made of it.
bool is_narrowed_mask(double a, double b) {
  const double larger = std::max(std::abs(a), std::abs(b));
  if (larger < kSmallMaskValue || std::isnan(a) || std::isnan(b) || (a < 0) != (b < 0)) return false;
  const double smaller = std::min(std::abs(a), std::abs(b));
  if (a > 0) return std::isfinite(larger) && larger >= kMaskValue && is_near(smaller, kLargestHalf);
  return is_near(smaller, kLargestHalf) || (larger >= kMaskValue && is_near(smaller, kConverterClamp)) ||
         (std::isinf(larger) && std::isfinite(smaller) && smaller >= kSmallMaskValue);
}

bool is_mask_on_both_sides(double a, double b) {
  const double smaller = std::min(std::abs(a), std::abs(b));
  if (smaller < kConverterClamp / 2) return false;
  return (a < 0) == (b < 0) &&
         (smaller > kMaskValue || (is_near(-a, kLargestHalf) && is_near(-b, kLargestHalf)) ||
          (is_near(-a, kConverterClamp) && is_near(-b, kConverterClamp)) ||
          (a == b && a == -kSmallMaskValue));
}

using Lanes [[gnu::vector_size(32)]] = float;
using LaneCounts [[gnu::vector_size(32)]] = int32_t;
constexpr size_t kLanes = sizeof(Lanes) / sizeof(float);

/// An element fails if |a-b| / scale is over the limit, where the scale is base + of_expected * |a| +
/// of_larger * max(|a|, |b|, 1).
template <class Real>
struct Test {
  Real base = 0;
  Real of_expected = 0;
  Real of_larger = 1;
  Real limit = 0;

  Real score(Real a, Real b) const {
    return std::abs(a - b) /
           (base + of_expected * std::abs(a) + of_larger * std::max({std::abs(a), std::abs(b), Real(1)}));
  }
};

template <class Real>
Test<Real> test_of(const Tolerance& tolerance, double limit, bool is_exact) {
  const auto narrow = [](double x) { return static_cast<Real>(std::min(x, 1e30)); };
  if (is_exact || (!tolerance.atol && !tolerance.rtol))
    return {.limit = is_exact ? 0 : narrow(tolerance.max_err.value_or(limit))};
  return {std::max(narrow(tolerance.atol.value_or(0)), std::numeric_limits<Real>::denorm_min()),
          narrow(tolerance.rtol.value_or(0)), 0, 1};
}

/// The sums of the squares of each side and of their difference, and the sum of their products.
struct Sums {
  ProductSum expected;
  ProductSum actual;
  ProductSum product;
  ProductSum difference;
};

struct Block {
  float largest = 0;
  float max_abs = 0;
  float max_rel = 0;
  float max_score = 0;
  size_t failures = 0;
  std::array<float, 4> sums = {};
};

/// Scans a whole block of float32 with SIMD. The result is valid only if all elements are finite and of
/// moderate magnitude.
IRSCOPE_WIDE_IF_POSSIBLE Block scan_block(const char* expected, const char* actual, const Test<float>& test) {
  std::array<Lanes, 4> most = {};
  std::array<Lanes, 4> sums = {};
  LaneCounts failures = {};
  const Lanes ones = Lanes{} + 1;
  for (size_t at = 0; at < kBlock * sizeof(float); at += sizeof(Lanes)) {
    Lanes a;
    Lanes b;
    std::memcpy(&a, expected + at, sizeof a);
    std::memcpy(&b, actual + at, sizeof b);
    const auto size_a = reinterpret_cast<Lanes>(reinterpret_cast<LaneCounts>(a) & INT32_MAX);
    const auto size_b = reinterpret_cast<Lanes>(reinterpret_cast<LaneCounts>(b) & INT32_MAX);
    const auto distance = reinterpret_cast<Lanes>(reinterpret_cast<LaneCounts>(a - b) & INT32_MAX);
    const Lanes larger = size_a > size_b ? size_a : size_b;
    const Lanes score =
        distance / (test.base + test.of_expected * size_a + test.of_larger * (larger > ones ? larger : ones));
    const Lanes relative = distance / larger;  // 0/0 is a NaN, which no comparison below takes.
    most[0] = larger > most[0] ? larger : most[0];
    most[1] = distance > most[1] ? distance : most[1];
    most[2] = relative > most[2] ? relative : most[2];
    most[3] = score > most[3] ? score : most[3];
    failures -= score > test.limit;
    sums[0] += a * a;
    sums[1] += b * b;
    sums[2] += a * b;
    sums[3] += distance * distance;
  }
  Block block;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    block.largest = std::max(block.largest, most[0][lane]);
    block.max_abs = std::max(block.max_abs, most[1][lane]);
    block.max_rel = std::max(block.max_rel, most[2][lane]);
    block.max_score = std::max(block.max_score, most[3][lane]);
    block.failures += failures[lane];
    for (size_t i = 0; i < sums.size(); ++i) block.sums[i] += sums[i][lane];
  }
  return block;
}

bool is_integral(const ir::Coding& coding) { return coding.kind <= ir::Coding::Kind::Unsigned; }

/// Accumulates the difference over one range of the elements, in order.
class Scan {
 public:
  Scan(Elements expected, Elements actual, const Tolerance& tolerance)
      : sides_{expected, actual},
        is_exact_(is_integral(*expected.coding) || is_integral(*actual.coding)),
        is_single_(expected.coding->dtype == "float32" && actual.coding == expected.coding),
        is_default_test_(!tolerance.has_element_test()),
        narrow_(is_exact_ ? nullptr : tolerance.narrow_float(*expected.coding, *actual.coding)),
        found_{.limit = tolerance.limit_for(*expected.coding, *actual.coding)},
        single_(test_of<float>(tolerance, found_.limit, false)),
        double_(test_of<double>(tolerance, found_.limit, is_exact_)) {}

  void run(size_t begin, size_t end) {
    for (; begin < end; begin += kBlock) {
      if (!is_single_ || end - begin < kBlock || !add_quickly(begin))
        add_one_by_one(begin, std::min(kBlock, end - begin));
    }
  }

  /// Merges in the scan of the range that follows this one.
  void append(const Scan& later) {
    const Difference& more = later.found_;
    found_.failures += more.failures;
    found_.mask_failures += more.mask_failures;
    found_.largest = std::max(found_.largest, more.largest);
    if (!found_.first) found_.first = more.first;
    if (more.worst_score > found_.worst_score) found_.worst = more.worst;
    found_.worst_score = std::max(found_.worst_score, more.worst_score);
    found_.max_abs = std::max(found_.max_abs, more.max_abs);
    found_.max_rel = std::max(found_.max_rel, more.max_rel);
    for (size_t side : {0, 1}) {
      found_.nans[side] += more.nans[side];
      found_.infinities[side] += more.infinities[side];
    }
    sums_.expected.add(later.sums_.expected);
    sums_.actual.add(later.sums_.actual);
    sums_.product.add(later.sums_.product);
    sums_.difference.add(later.sums_.difference);
    has_non_finite_failure_ |= later.has_non_finite_failure_;
  }

  Difference finish(size_t count) {
    const Scaled expected = sums_.expected.root();
    const Scaled actual = sums_.actual.root();
    const Scaled product = sums_.product.root();
    if (expected.mantissa > 0 && actual.mantissa > 0 && !has_non_finite_failure_)
      found_.cosine = std::clamp(std::abs(product / expected) * (product / actual), -1.0, 1.0);
    found_.error = sums_.difference.root() / (expected.mantissa > 0 ? expected : Scaled{1});
    if (has_non_finite_failure_) found_.error = INFINITY;
    found_.is_over_limit = is_over_limit(count);
    if (is_default_test_ && narrow_ != nullptr && found_.is_rounding_within(found_.limit))
      found_.pass_elements();
    return found_;
  }

 private:
  bool is_over_limit(size_t count) const {
    if (has_non_finite_failure_) return true;
    const Scaled expected = sums_.expected.root();
    const double root_of_count = std::sqrt(std::max<size_t>(count, 1));
    if (expected.mantissa == 0) return found_.error / root_of_count > found_.limit * kNoiseNearZero;
    const double underflow = narrow_ != nullptr ? underflow_error(*narrow_) : 0;
    const double allowed = found_.limit + Scaled{root_of_count * underflow} / expected;
    return found_.error > found_.limit && (found_.error >= kMostUnderflow || found_.error > allowed);
  }

  bool add_quickly(size_t begin) {
    const Block block =
        scan_block(&sides_[0].bytes[begin * sizeof(float)], &sides_[1].bytes[begin * sizeof(float)], single_);
    const auto is_moderate = [](float size) { return size == 0 || (size > 1e-15F && size < 1e17F); };
    const bool has_new_extreme =
        block.max_score > found_.worst_score || (block.failures > 0 && !found_.first);
    const bool may_hold_mask = block.largest >= kSmallMaskValue || is_near(block.largest, kLargestHalf) ||
                               is_near(block.largest, kConverterClamp);
    if (has_new_extreme || may_hold_mask || !is_moderate(block.largest) || !is_moderate(block.max_abs) ||
        std::isnan(block.sums[3]))
      return false;
    found_.failures += block.failures;
    found_.largest = std::max<double>(found_.largest, block.largest);
    found_.max_abs = std::max<double>(found_.max_abs, block.max_abs);
    found_.max_rel = std::max<double>(found_.max_rel, block.max_rel);
    sums_.expected.add(block.sums[0], 1);
    sums_.actual.add(block.sums[1], 1);
    sums_.product.add(block.sums[2], 1);
    sums_.difference.add(block.sums[3], 1);
    return true;
  }

  void add_one_by_one(size_t begin, size_t count) {
    std::array<std::array<double, kBlock>, 2> numbers;
    for (size_t side : {0, 1})
      sides_[side].coding->decode(sides_[side].bytes, begin, std::span(numbers[side]).first(count));
    for (size_t i = 0; i < count; ++i) {
      const ElementPair pair = {begin + i, numbers[0][i], numbers[1][i]};
      if (!is_exact_ && is_narrowed_mask(pair.expected, pair.actual)) {
        add_mask(pair);
      } else if (std::isfinite(pair.expected) && std::isfinite(pair.actual)) {
        add_finite(pair);
      } else {
        add_non_finite(pair);
      }
    }
  }

  void add_mask(const ElementPair& pair) {
    found_.infinities[0] += std::isinf(pair.expected) ? 1 : 0;
    found_.infinities[1] += std::isinf(pair.actual) ? 1 : 0;
    if (is_default_test_ || double_.score(pair.expected, pair.actual) <= double_.limit) return;
    ++found_.mask_failures;
    judge(pair, 0, true);
  }

  void add_finite(const ElementPair& pair) {
    const auto [index, a, b] = pair;
    double distance = std::abs(a - b);
    double score =
        is_single_ ? single_.score(static_cast<float>(a), static_cast<float>(b)) : double_.score(a, b);
    if (is_exact_ && distance == 0 && std::abs(a) >= 0x1p53 && differ_as_integers(index, a))
      score = (distance = 1) / std::abs(a);
    judge(pair, score, score > (is_single_ ? single_.limit : double_.limit));
    found_.max_abs = std::max(found_.max_abs, distance);
    if (distance > 0)
      found_.max_rel = std::max(found_.max_rel, distance / std::max(std::abs(a), std::abs(b)));
    if (!is_exact_ && is_mask_on_both_sides(a, b)) return;
    found_.largest = std::max({found_.largest, std::abs(a), std::abs(b)});
    sums_.expected.add(a, a);
    sums_.actual.add(b, b);
    sums_.product.add(a, b);
    sums_.difference.add(distance, distance);
  }

  /// Both elements round to the double `rounded`. Only a 64-bit integer can differ from that.
  bool differ_as_integers(size_t index, double rounded) const {
    const auto bits = [&](const Elements& side) {
      if (!is_integral(*side.coding)) {
        // No integer is 2^64, and 0 equals none that rounds to it.
        if (rounded >= 0x1p64) return uint64_t{0};
        return rounded < 0 ? static_cast<uint64_t>(static_cast<int64_t>(rounded))
                           : static_cast<uint64_t>(rounded);
      }
      uint64_t stored = 0;
      side.bytes.copy(reinterpret_cast<char*>(&stored), sizeof stored, sizeof stored * index);
      return stored;
    };
    return bits(sides_[0]) != bits(sides_[1]);
  }

  void add_non_finite(const ElementPair& pair) {
    for (size_t side : {0, 1}) {
      const double number = side == 0 ? pair.expected : pair.actual;
      found_.nans[side] += std::isnan(number) ? 1 : 0;
      found_.infinities[side] += std::isinf(number) ? 1 : 0;
    }
    if (pair.expected == pair.actual) return;
    has_non_finite_failure_ = true;
    found_.max_abs = found_.max_rel = INFINITY;
    judge(pair, INFINITY, true);
  }

  void judge(const ElementPair& pair, double score, bool fails) {
    found_.failures += fails ? 1 : 0;
    if (fails && !found_.first) found_.first = pair;
    if (score > found_.worst_score) found_.worst = pair;
    found_.worst_score = std::max(found_.worst_score, score);
  }

  std::array<Elements, 2> sides_;
  bool is_exact_;
  bool is_single_;
  bool is_default_test_;
  const ir::Coding* narrow_;
  Difference found_;
  Test<float> single_;
  Test<double> double_;
  Sums sums_;
  bool has_non_finite_failure_ = false;
};

}  // namespace

Difference difference_of(Elements expected, Elements actual, size_t count, const Tolerance& tolerance,
                         bool is_parallel) {
  const size_t stretch = is_parallel ? kBlock * kBlocksPerJob : std::max<size_t>(count, 1);
  std::vector<Scan> scans(std::max<size_t>((count + stretch - 1) / stretch, 1),
                          Scan(expected, actual, tolerance));
  const auto scan = [&](size_t job) { scans[job].run(job * stretch, std::min(count, (job + 1) * stretch)); };
  if (is_parallel) {
    parallel_for(scans.size(), scan);
  } else {
    scan(0);
  }
  for (size_t job = 1; job < scans.size(); ++job) scans[0].append(scans[job]);
  return scans[0].finish(count);
}

}  // namespace irscope::measure
