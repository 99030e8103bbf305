#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/attr.h"

namespace irscope::ir {

/// The memory format of one dtype. Numbers are little-endian, and narrow ones are packed from the lowest bit.
struct Coding {
  enum class Kind : uint8_t {
    Bool,
    Signed,
    Unsigned,
    // The floating-point kinds differ in which bit patterns are NaN or infinite.
    Ieee,
    TopNan,  ///< All ones, of either sign, is NaN.
    MinusZeroNan,
    Finite,
    PowerOfTwo,  ///< An exponent alone; all ones is NaN.
  };

  /// Returns null for strings, complex numbers and unknown dtypes.
  static const Coding* of(std::string_view dtype);

  /// Whether `size` bytes are what `count` elements take.
  bool fills(uint64_t size, uint64_t count) const {
    return count <= size * 8 && (count * bits + 7) / 8 == size;
  }
  /// Decodes one element, which must lie inside `bytes`.
  Attr element(std::string_view bytes, size_t index) const;

  /// Decodes a run of elements, much faster than `element`. Integers over 2^53 are rounded.
  void decode(std::string_view bytes, size_t first, std::span<double> out) const;

  std::string_view dtype;
  Kind kind;
  int bits;
  int fraction_bits = 0;
  int bias = 0;
};

/// Decodes `bytes` as the elements of a tensor of `type`. Returns nothing, and does not touch the bytes, if
/// there are more than kSmallTensor, if the dtype has no Coding or if the size does not match.
std::vector<Attr> decode_small(const Type* type, std::string_view bytes);

}  // namespace irscope::ir
