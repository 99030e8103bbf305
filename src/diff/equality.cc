#include "diff/equality.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/hash.h"
#include "codec/lazy_bytes.h"
#include "ir/elements.h"

namespace irscope::diff {
namespace {

using ir::Attr;

uint64_t number_hash(const Attr& number) {
  if (number.kind() != Attr::Kind::Float) return mix(1, number.as_int());
  double value = number.as_real();
  if (std::isnan(value)) return 2;
  if (value == 0 && std::signbit(value)) return 6;
  if (std::abs(value) < 9e18 && value == std::trunc(value)) return mix(1, number.as_int());
  if (std::abs(value) <= std::numeric_limits<float>::max() &&
      std::abs(value) >= std::numeric_limits<float>::min()) {
    value = static_cast<float>(value);
  }
  return mix(3, std::bit_cast<uint64_t>(value));
}

double as_float32(double value) {
  return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : value;
}

bool same_real(double a, double b) {
  return (std::isnan(a) && std::isnan(b)) || std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
}

/// Compares two numbers by value, whatever their kinds.
bool same_number(const Attr& a, const Attr& b) {
  const bool are_whole = a.kind() != Attr::Kind::Float && b.kind() != Attr::Kind::Float;
  return are_whole ? a.as_int() == b.as_int() : same_real(a.as_real(), b.as_real());
}

/// Compares narrow floats as float32, because text may give an element more digits than its dtype holds.
bool same_element(const Attr& a, const Attr& b, bool is_narrow) {
  if (!a.is_number() || !b.is_number()) return a.is_number() == b.is_number() && hash_of(a) == hash_of(b);
  return same_number(a, b) || (is_narrow && same_real(as_float32(a.as_real()), as_float32(b.as_real())));
}

uint64_t type_hash_of(const ir::Tensor* tensor) {
  return tensor != nullptr && tensor->type != nullptr ? tensor->type->hash : 0;
}

bool has_contents(const ir::Tensor* tensor) {
  return tensor != nullptr && (!tensor->elements.empty() || !tensor->bytes.empty());
}

bool is_narrow_float(const ir::Tensor& tensor) {
  const ir::Coding* coding = tensor.type != nullptr ? ir::Coding::of(tensor.type->dtype) : nullptr;
  return coding != nullptr && coding->kind >= ir::Coding::Kind::Ieee && coding->bits <= 32;
}

/// Returns nothing if the payload is damaged, or of a kind that cannot be decoded.
std::optional<ir::Payload> try_to_load(const ir::Tensor& tensor, const ir::Module& module) {
  if (tensor.load == nullptr) return std::nullopt;
  try {
    return tensor.load(tensor, module.source());
  } catch (const ParseError&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Returns whether the payload of `loaded` holds these elements. A single element stands for a splat.
bool holds_elements(const ir::Tensor& loaded, const ir::Module& module, ir::Attrs elements) {
  const std::optional<ir::Payload> payload = try_to_load(loaded, module);
  const ir::Coding* coding = loaded.type != nullptr ? ir::Coding::of(loaded.type->dtype) : nullptr;
  const auto count = static_cast<uint64_t>(ir::element_count(loaded.type).value_or(0));
  if (!payload || coding == nullptr || !coding->fills(payload->bytes.size(), count)) return false;
  if (elements.size() != 1 && elements.size() != count) return false;
  const bool is_narrow = is_narrow_float(loaded);
  for (size_t i = 0; i < count; ++i) {
    if (!same_element(coding->element(payload->bytes, i), elements[i % elements.size()], is_narrow))
      return false;
  }
  return true;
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
    case Attr::Kind::Tensor:
      return mix(contents_hash(attr.as_tensor()), type_hash_of(attr.as_tensor()));
  }
  return 0;
}

uint64_t contents_hash(const ir::Tensor* tensor) {
  if (tensor == nullptr) return 0;
  if (!has_contents(tensor)) return tensor->digest.empty() ? 0 : tensor->digest.hash() | 1;
  if (tensor->elements.empty()) return hash_lazy_bytes(tensor->bytes) | 1;
  const uint64_t first = hash_of(tensor->elements[0]);
  uint64_t all = 0;
  bool is_splat = true;
  for (const Attr& element : tensor->elements) {
    all = mix(all, hash_of(element));
    is_splat = is_splat && hash_of(element) == first;
  }
  return (is_splat ? first : all) | 1;
}

bool shapes_fit(const ir::Type& a, const ir::Type& b) {
  return !a.ranked || !b.ranked || std::ranges::equal(a.dims, b.dims, [](const ir::Dim& x, const ir::Dim& y) {
    return x.size < 0 || y.size < 0 || x.size == y.size;
  });
}

Equality::Equality(const ir::Module& before, const ir::Module& after)
    : before_(before),
      after_(after),
      has_exact_numbers_(before.facts().has_exact_numbers && after.facts().has_exact_numbers) {}

bool Equality::same_value(const Attr& before, const Attr& after) const {
  if (before.is_number() && after.is_number()) {
    if (has_exact_numbers_) return before.kind() == after.kind() && same_number(before, after);
    if (same_number(before, after)) return true;
    const double a = before.as_real();
    const double b = after.as_real();
    const bool are_reals = before.kind() == Attr::Kind::Float && after.kind() == Attr::Kind::Float;
    return are_reals && a != 0 && b != 0 && (as_float32(a) == b || as_float32(b) == a);
  }
  const auto is_text = [](const Attr& attr) {
    return attr.kind() == Attr::Kind::String || attr.kind() == Attr::Kind::Symbol;
  };
  if (is_text(before) && is_text(after)) return before.as_str().hash() == after.as_str().hash();
  if (before.kind() != after.kind()) return false;
  if (before.kind() == Attr::Kind::List || before.kind() == Attr::Kind::Dict)
    return same_items(before, after);
  if (before.kind() != Attr::Kind::Tensor) return hash_of(before) == hash_of(after);
  return type_hash_of(before.as_tensor()) == type_hash_of(after.as_tensor()) &&
         same_contents(before.as_tensor(), after.as_tensor()).value_or(true);
}

bool Equality::same_items(const Attr& before, const Attr& after) const {
  const auto is_same = [&](const Attr& a, const Attr& b) {
    return a.name().hash() == b.name().hash() && same_value(a, b);
  };
  if (std::ranges::equal(before.items(), after.items(), is_same)) return true;
  if (before.kind() != Attr::Kind::Dict) return false;
  // Maps are written in any order.
  std::array items = {std::vector(before.items().begin(), before.items().end()),
                      std::vector(after.items().begin(), after.items().end())};
  for (std::vector<Attr>& entries : items)
    std::ranges::stable_sort(entries, {}, [](const Attr& a) { return a.name().hash(); });
  return std::ranges::equal(items[0], items[1], is_same);
}

std::optional<bool> Equality::same_contents(const ir::Tensor* before, const ir::Tensor* after) const {
  if (!has_contents(before) || !has_contents(after)) {
    // Digests of different lengths come from different hash functions.
    const bool has_digests = before != nullptr && after != nullptr && !before->digest.empty() &&
                             before->digest.view().size() == after->digest.view().size();
    return has_digests ? std::optional(before->digest == after->digest) : std::nullopt;
  }
  const ir::Attrs a = before->elements;
  const ir::Attrs b = after->elements;
  if (!a.empty() && !b.empty()) {
    const bool is_narrow = is_narrow_float(*before) || is_narrow_float(*after);
    if (a.size() != b.size() && a.size() != 1 && b.size() != 1) return false;
    for (size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
      if (!same_element(a[i % a.size()], b[i % b.size()], is_narrow)) return false;
    }
    return true;
  }
  if (!a.empty()) return holds_elements(*after, after_, a);
  if (!b.empty()) return holds_elements(*before, before_, b);
  if (are_equal_lazy_bytes(before->bytes, after->bytes)) return true;
  const std::optional<ir::Payload> old_payload = try_to_load(*before, before_);
  const std::optional<ir::Payload> new_payload = try_to_load(*after, after_);
  return old_payload && new_payload && old_payload->bytes == new_payload->bytes &&
         old_payload->strings == new_payload->strings;
}

}  // namespace irscope::diff
