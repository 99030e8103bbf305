#include "ir/elements.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "base/limits.h"

namespace irscope::ir {
namespace {

static_assert(std::endian::native == std::endian::little);

double from_float16(uint64_t bits) {
  const int exponent = static_cast<int>((bits >> 10) & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

Attr decode_element(std::string_view dtype, uint64_t bits, size_t width) {
  if (dtype == "float32") return Attr::real(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (dtype == "float64") return Attr::real(std::bit_cast<double>(bits));
  if (dtype == "float16") return Attr::real(from_float16(bits));
  if (dtype == "bfloat16") return Attr::real(std::bit_cast<float>(static_cast<uint32_t>(bits << 16)));
  if (dtype == "bool") return Attr::boolean(bits != 0);
  if (dtype.starts_with("uint")) {
    return bits > INT64_MAX ? Attr::real(static_cast<double>(bits))
                            : Attr::integer(static_cast<int64_t>(bits));
  }
  if (!dtype.starts_with("int")) return {};
  const size_t unused = 64 - 8 * width;
  return Attr::integer(static_cast<int64_t>(bits << unused) >> unused);
}

}  // namespace

std::vector<Attr> decode_small(const Type* type, std::string_view bytes) {
  const auto count = static_cast<size_t>(element_count(type).value_or(0));
  if (count == 0 || count > kSmallTensor) return {};
  const size_t width = dtype_bytes(type->dtype);
  if (width == 0 || width > 8 || bytes.size() != count * width) return {};
  std::vector<Attr> elements;
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + i * width, width);
    elements.push_back(decode_element(type->dtype, bits, width));
    if (!elements.back().is_number()) return {};
  }
  return elements;
}

}  // namespace irscope::ir
