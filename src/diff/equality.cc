#include "diff/equality.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/hash.h"

namespace irscope::diff {
namespace {

using ir::Attr;

uint64_t number_hash(const Attr& number) {
  if (number.kind() != Attr::Kind::Float) return mix(1, number.as_int());
  double value = number.as_real();
  if (std::isnan(value)) return 2;
  if (std::abs(value) < 9e18 && value == std::trunc(value)) return mix(1, number.as_int());
  if (std::abs(value) <= std::numeric_limits<float>::max() &&
      std::abs(value) >= std::numeric_limits<float>::min()) {
    value = static_cast<float>(value);
  }
  return mix(3, std::bit_cast<uint64_t>(value));
}

}  // namespace

uint64_t hash_of(const Attr& attr) {
  uint64_t hash = 4;
  switch (attr.kind()) {
    case Attr::Kind::None:
      return 0;
    case Attr::Kind::Bool:
    case Attr::Kind::Int:
    case Attr::Kind::Float:
      return number_hash(attr);
    case Attr::Kind::String:
    case Attr::Kind::Symbol:
      return mix(5, attr.as_str().hash());
    case Attr::Kind::Bytes:
      return hash_bytes(attr.as_bytes());
    case Attr::Kind::List:
      for (const Attr& item : attr.items()) hash = mix(hash, hash_of(item));
      return hash;
    case Attr::Kind::Dict:  // Maps are written in any order.
      for (const Attr& item : attr.items()) hash += mix(item.name().hash(), hash_of(item));
      return hash;
    case Attr::Kind::Type:
      return attr.as_type() != nullptr ? attr.as_type()->hash : 0;
    case Attr::Kind::Tensor: {
      const ir::Tensor* tensor = attr.as_tensor();
      return mix(contents_hash(tensor),
                 tensor != nullptr && tensor->type != nullptr ? tensor->type->hash : 0);
    }
  }
  return 0;
}

bool same_value(const Attr& a, const Attr& b) { return hash_of(a) == hash_of(b); }

uint64_t contents_hash(const ir::Tensor* tensor) {
  if (tensor == nullptr) return 0;
  if (tensor->elements.empty()) return tensor->bytes.empty() ? 0 : hash_bytes(tensor->bytes) | 1;
  const uint64_t first = hash_of(tensor->elements[0]);
  uint64_t all = 0;
  bool is_fill = true;
  for (const Attr& element : tensor->elements) {
    all = mix(all, hash_of(element));
    is_fill = is_fill && hash_of(element) == first;
  }
  return (is_fill ? first : all) | 1;
}

bool shapes_fit(const ir::Type& a, const ir::Type& b) {
  return !a.ranked || !b.ranked || std::ranges::equal(a.dims, b.dims, [](const ir::Dim& x, const ir::Dim& y) {
    return x.size < 0 || y.size < 0 || x.size == y.size;
  });
}

}  // namespace irscope::diff
