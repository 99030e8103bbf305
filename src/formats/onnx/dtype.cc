#include "formats/onnx/dtype.h"

#include <array>
#include <cmath>
#include <cstring>

#include "ir/elements.h"

namespace irscope::formats::onnx {
namespace {

enum class Coding : uint8_t {
  None,
  Common,  ///< ir::decode_small knows it.
  Complex,
  Signed,
  Unsigned,
  // Narrow floats, by the patterns that are not numbers.
  FloatIeee,
  FloatTopNan,  ///< All ones, of either sign, is NaN.
  FloatMinusZeroNan,
  FloatFinite,
  PowerOfTwo,  ///< An exponent alone; all ones is NaN.
};

struct Dtype {
  std::string_view name;
  size_t bits = 0;
  Coding coding = Coding::None;
  int fraction_bits = 0;
  int bias = 0;
};

/// By their numbers in TensorProto.DataType.
constexpr auto kDtypes = std::to_array<Dtype>({
    {""},
    {"float32", 32, Coding::Common},
    {"uint8", 8, Coding::Common},
    {"int8", 8, Coding::Common},
    {"uint16", 16, Coding::Common},
    {"int16", 16, Coding::Common},
    {"int32", 32, Coding::Common},
    {"int64", 64, Coding::Common},
    {"string"},
    {"bool", 8, Coding::Common},
    {"float16", 16, Coding::Common},
    {"float64", 64, Coding::Common},
    {"uint32", 32, Coding::Common},
    {"uint64", 64, Coding::Common},
    {"complex64", 64, Coding::Complex},
    {"complex128", 128, Coding::Complex},
    {"bfloat16", 16, Coding::Common},
    {"float8_e4m3fn", 8, Coding::FloatTopNan, 3, 7},
    {"float8_e4m3fnuz", 8, Coding::FloatMinusZeroNan, 3, 8},
    {"float8_e5m2", 8, Coding::FloatIeee, 2, 15},
    {"float8_e5m2fnuz", 8, Coding::FloatMinusZeroNan, 2, 16},
    {"uint4", 4, Coding::Unsigned},
    {"int4", 4, Coding::Signed},
    {"float4_e2m1fn", 4, Coding::FloatFinite, 1, 1},
    {"float8_e8m0fnu", 8, Coding::PowerOfTwo, 0, 127},
    {"uint2", 2, Coding::Unsigned},
    {"int2", 2, Coding::Signed},
    {"float6_e2m3fn", 6, Coding::FloatFinite, 3, 1},
    {"float6_e3m2fn", 6, Coding::FloatFinite, 2, 3},
});

const Dtype& dtype_of(int64_t code) { return kDtypes[code > 0 && code < std::ssize(kDtypes) ? code : 0]; }

double narrow_float(const Dtype& dtype, int pattern) {
  const int sign = 1 << (dtype.bits - 1);
  const int one = 1 << dtype.fraction_bits;
  const int magnitude = pattern % sign;
  const int exponent = magnitude / one;
  const int fraction = magnitude % one;
  double size = std::ldexp(exponent == 0 ? fraction : one + fraction,
                           std::max(exponent, 1) - dtype.bias - dtype.fraction_bits);
  if (dtype.coding == Coding::FloatIeee && magnitude >= sign - one) size = fraction == 0 ? INFINITY : NAN;
  if (dtype.coding == Coding::FloatTopNan && magnitude == sign - 1) size = NAN;
  if (dtype.coding == Coding::FloatMinusZeroNan && pattern == sign) size = NAN;
  return pattern >= sign ? -size : size;
}

/// Element `index` of a stream of narrow elements, which starts at the lowest bit.
ir::Attr narrow_element(const Dtype& dtype, std::string_view bytes, size_t index) {
  const size_t first = index * dtype.bits;
  const std::string_view near = bytes.substr(first / 8, 2);
  uint16_t window = 0;
  std::memcpy(&window, near.data(), near.size());
  const int limit = 1 << dtype.bits;
  const int pattern = (window >> (first % 8)) % limit;
  switch (dtype.coding) {
    case Coding::Unsigned:
      return ir::Attr::integer(pattern);
    case Coding::Signed:
      return ir::Attr::integer(pattern < limit / 2 ? pattern : pattern - limit);
    case Coding::PowerOfTwo:
      return ir::Attr::real(pattern == limit - 1 ? NAN : std::ldexp(1.0, pattern - dtype.bias));
    default:
      return ir::Attr::real(narrow_float(dtype, pattern));
  }
}

std::vector<ir::Attr> decode_common(Str dtype, size_t count, std::string_view bytes) {
  const ir::Dim dim{.size = static_cast<int64_t>(count)};
  const ir::Type type{.ranked = true, .dtype = dtype, .dims = {&dim, 1}};
  return ir::decode_small(&type, bytes);
}

template <class T>
void append_bytes(std::string& bytes, T value, size_t size = sizeof(T)) {
  bytes.append(reinterpret_cast<const char*>(&value), size);
}

}  // namespace

std::string dtype_name(int64_t code) {
  const std::string_view name = dtype_of(code).name;
  return name.empty() && code != 0 ? "dtype" + std::to_string(code) : std::string(name);
}

size_t dtype_bits(int64_t code) { return dtype_of(code).bits; }

std::vector<ir::Attr> decode_raw(ir::Builder& builder, int64_t code, size_t count, std::string_view bytes) {
  const Dtype& dtype = dtype_of(code);
  if (dtype.coding == Coding::None) return {};
  if (dtype.coding == Coding::Common) return decode_common(builder.str(dtype.name), count, bytes);
  std::vector<ir::Attr> elements;
  for (size_t i = 0; i < count; ++i) {
    if (dtype.coding == Coding::Complex) {
      const size_t width = dtype.bits / 8;
      const Str part = builder.str(width == 8 ? "float32" : "float64");
      elements.push_back(builder.list(decode_common(part, 2, bytes.substr(i * width, width))));
    } else {
      elements.push_back(narrow_element(dtype, bytes, i));
    }
  }
  return elements;
}

std::string raw_from_integers(int64_t code, std::span<const int64_t> entries) {
  const size_t bits = dtype_bits(code);
  std::string bytes;
  if (bits == 6) {  // An entry is one element, where other narrow types come packed, a byte to an entry.
    bytes.resize((entries.size() * 6 + 7) / 8);
    for (size_t bit = 0; bit < entries.size() * 6; ++bit) {
      bytes[bit / 8] |= static_cast<char>(((entries[bit / 6] >> (bit % 6)) & 1) << (bit % 8));
    }
    return bytes;
  }
  for (const int64_t entry : entries) append_bytes(bytes, entry, std::min(sizeof entry, (bits + 7) / 8));
  return bytes;
}

std::string raw_from_reals(int64_t code, std::span<const double> entries) {
  const Dtype& dtype = dtype_of(code);
  std::string bytes;
  for (const double entry : entries) {
    if (dtype.name == "float64" || dtype.name == "complex128") append_bytes(bytes, entry);
    if (dtype.name == "float32" || dtype.name == "complex64") append_bytes(bytes, static_cast<float>(entry));
  }
  return bytes;
}

}  // namespace irscope::formats::onnx
