#include "ir/elements.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/limits.h"

namespace irscope::ir {
namespace {

static_assert(std::endian::native == std::endian::little);

using Kind = Coding::Kind;

constexpr auto kCodings = std::to_array<Coding>({
    {"float32", Kind::Ieee, 32},
    {"int64", Kind::Signed, 64},
    {"int32", Kind::Signed, 32},
    {"float16", Kind::Ieee, 16, 10, 15},
    {"bfloat16", Kind::Ieee, 16, 7, 127},
    {"float64", Kind::Ieee, 64},
    {"bool", Kind::Bool, 8},
    {"int16", Kind::Signed, 16},
    {"int8", Kind::Signed, 8},
    {"int4", Kind::Signed, 4},
    {"int2", Kind::Signed, 2},
    {"uint64", Kind::Unsigned, 64},
    {"uint32", Kind::Unsigned, 32},
    {"uint16", Kind::Unsigned, 16},
    {"uint8", Kind::Unsigned, 8},
    {"uint4", Kind::Unsigned, 4},
    {"uint2", Kind::Unsigned, 2},
    {"float8_e4m3fn", Kind::TopNan, 8, 3, 7},
    {"float8_e4m3fnuz", Kind::MinusZeroNan, 8, 3, 8},
    {"float8_e5m2", Kind::Ieee, 8, 2, 15},
    {"float8_e5m2fnuz", Kind::MinusZeroNan, 8, 2, 16},
    {"float8_e8m0fnu", Kind::PowerOfTwo, 8, 0, 127},
    {"float6_e2m3fn", Kind::Finite, 6, 3, 1},
    {"float6_e3m2fn", Kind::Finite, 6, 2, 3},
    {"float4_e2m1fn", Kind::Finite, 4, 1, 1},
});

double narrow_float(const Coding& coding, int pattern) {
  const int sign = 1 << (coding.bits - 1);
  const int one = 1 << coding.fraction_bits;
  const int magnitude = pattern % sign;
  const int exponent = magnitude / one;
  const int fraction = magnitude % one;
  double size = std::ldexp(exponent == 0 ? fraction : one + fraction,
                           std::max(exponent, 1) - coding.bias - coding.fraction_bits);
  if (coding.kind == Kind::Ieee && magnitude >= sign - one) size = fraction == 0 ? INFINITY : NAN;
  if (coding.kind == Kind::TopNan && magnitude == sign - 1) size = NAN;
  if (coding.kind == Kind::MinusZeroNan && pattern == sign) size = NAN;
  return pattern >= sign ? -size : size;
}

std::vector<float> all_values(const Coding& coding) {
  std::vector<float> values(size_t{1} << coding.bits);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(narrow_float(coding, static_cast<int>(i)));
  return values;
}

template <class T>
void widen(std::string_view bytes, size_t first, std::span<double> out) {
  for (size_t i = 0; i < out.size(); ++i) {
    T number;
    std::memcpy(&number, bytes.data() + (first + i) * sizeof(T), sizeof(T));
    out[i] = number;
  }
}

}  // namespace

const Coding* Coding::of(std::string_view dtype) {
  const auto found = std::ranges::find(kCodings, dtype, &Coding::dtype);
  return found != kCodings.end() ? &*found : nullptr;
}

Attr Coding::element(std::string_view bytes, size_t index) const {
  const uint64_t first = uint64_t{index} * bits;
  uint64_t window = 0;
  std::memcpy(&window, bytes.data() + first / 8, std::min<size_t>(8, bytes.size() - first / 8));
  const uint64_t high = window >> (first % 8) << (64 - bits);
  const uint64_t pattern = high >> (64 - bits);
  switch (kind) {
    case Kind::Bool:
      return Attr::boolean(pattern != 0);
    case Kind::Signed:
      return Attr::integer(static_cast<int64_t>(high) >> (64 - bits));
    case Kind::Unsigned:
      return pattern > INT64_MAX ? Attr::real(static_cast<double>(pattern))
                                 : Attr::integer(static_cast<int64_t>(pattern));
    case Kind::PowerOfTwo:
      return Attr::real(pattern == 255 ? NAN : std::ldexp(1.0, static_cast<int>(pattern) - bias));
    default:
      if (bits == 64) return Attr::real(std::bit_cast<double>(pattern));
      return Attr::real(bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(pattern))
                                   : narrow_float(*this, static_cast<int>(pattern)));
  }
}

void Coding::decode(std::string_view bytes, size_t first, std::span<double> out) const {
  if (kind == Kind::Ieee && bits == 32) {
    widen<float>(bytes, first, out);
    return;
  }
  if (kind == Kind::Ieee && bits == 64) {
    widen<double>(bytes, first, out);
    return;
  }
  if (kind == Kind::Ieee && bits == 16) {
    static const auto kHalves = std::array{all_values(*of("float16")), all_values(*of("bfloat16"))};
    widen<uint16_t>(bytes, first, out);
    for (double& number : out) number = kHalves[bias == 15 ? 0 : 1][static_cast<size_t>(number)];
    return;
  }
  if (kind == Kind::Signed && bits == 8) {
    widen<int8_t>(bytes, first, out);
    return;
  }
  for (size_t i = 0; i < out.size(); ++i) out[i] = element(bytes, first + i).as_real();
}

std::vector<Attr> decode_small(const Type* type, std::string_view bytes) {
  const auto count = static_cast<uint64_t>(element_count(type).value_or(0));
  const Coding* coding = count == 0 || count > kSmallTensor ? nullptr : Coding::of(type->dtype);
  if (coding == nullptr || !coding->fills(bytes.size(), count)) return {};
  platform::page_in(bytes);
  std::vector<Attr> elements(count);
  for (size_t i = 0; i < count; ++i) elements[i] = coding->element(bytes, i);
  return elements;
}

}  // namespace irscope::ir
