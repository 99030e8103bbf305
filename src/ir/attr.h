#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/str.h"
#include "codec/source.h"
#include "ir/type.h"

namespace irscope::ir {

struct Tensor;

/// A named constant of any kind that a file can attach to something. Items of a list have no name. It is a
/// small value type that points into its module; lists, dicts and tensors are made by Builder.
class Attr {
 public:
  enum class Kind : uint8_t {
    None,
    Bool,
    Int,
    Float,
    String,
    Symbol,  ///< Text that prints without quotes: a dtype, a device, an enumerator, or unparsed syntax.
    Bytes,   ///< A bulky value left in the source, as the file spells it.
    List,
    Dict,
    Type,
    Tensor,
  };

  Attr() : Attr(Kind::None) {}
  static Attr boolean(bool value);
  static Attr integer(int64_t value);
  static Attr real(double value);
  static Attr string(Str value);
  static Attr symbol(Str value);
  static Attr bytes(std::string_view in_source);
  static Attr type(const Type* value);
  static Attr tensor(const Tensor* value);
  /// `items` must be stored in the module: see Builder::list and Builder::dict.
  static Attr group(Kind kind, std::span<const Attr> items);

  Attr named(Str name) const;
  Str name() const { return name_; }
  Kind kind() const { return kind_; }
  bool is_number() const { return kind_ == Kind::Bool || kind_ == Kind::Int || kind_ == Kind::Float; }

  /// Each accessor returns 0, empty or null for another kind; bools, ints and floats convert to each other.
  int64_t as_int() const;
  double as_real() const;
  Str as_str() const;
  std::string_view as_bytes() const;
  std::span<const Attr> items() const;
  const Type* as_type() const;
  const Tensor* as_tensor() const;

 private:
  explicit Attr(Kind kind) : kind_(kind) {}

  Str name_;
  union {
    int64_t int_ = 0;
    double real_;
    Str str_;
    const void* pointer_;
  };
  uint64_t size_ : 56 = 0;
  Kind kind_ : 8 = Kind::None;
};

inline Attr Attr::boolean(bool value) {
  Attr attr(Kind::Bool);
  attr.int_ = value ? 1 : 0;
  return attr;
}

inline Attr Attr::integer(int64_t value) {
  Attr attr(Kind::Int);
  attr.int_ = value;
  return attr;
}

inline Attr Attr::real(double value) {
  Attr attr(Kind::Float);
  attr.real_ = value;
  return attr;
}

inline Attr Attr::string(Str value) {
  Attr attr(Kind::String);
  std::construct_at(&attr.str_, value);
  return attr;
}

inline Attr Attr::symbol(Str value) {
  Attr attr = string(value);
  attr.kind_ = Kind::Symbol;
  return attr;
}

inline Attr Attr::bytes(std::string_view in_source) {
  Attr attr(Kind::Bytes);
  attr.pointer_ = in_source.data();
  attr.size_ = in_source.size();
  return attr;
}

inline Attr Attr::type(const Type* value) {
  Attr attr(Kind::Type);
  attr.pointer_ = value;
  return attr;
}

inline Attr Attr::tensor(const Tensor* value) {
  Attr attr(Kind::Tensor);
  attr.pointer_ = value;
  return attr;
}

inline Attr Attr::group(Kind kind, std::span<const Attr> items) {
  Attr attr(kind);
  attr.pointer_ = items.data();
  attr.size_ = items.size();
  return attr;
}

inline Attr Attr::named(Str name) const {
  Attr attr = *this;
  attr.name_ = name;
  return attr;
}

inline Str Attr::as_str() const { return kind_ == Kind::String || kind_ == Kind::Symbol ? str_ : Str(); }

inline std::string_view Attr::as_bytes() const {
  if (kind_ != Kind::Bytes) return {};
  return {static_cast<const char*>(pointer_), static_cast<size_t>(size_)};
}

inline std::span<const Attr> Attr::items() const {
  if (kind_ != Kind::List && kind_ != Kind::Dict) return {};
  return {static_cast<const Attr*>(pointer_), static_cast<size_t>(size_)};
}

inline const Type* Attr::as_type() const {
  return kind_ == Kind::Type ? static_cast<const Type*>(pointer_) : nullptr;
}

inline const Tensor* Attr::as_tensor() const {
  return kind_ == Kind::Tensor ? static_cast<const Tensor*>(pointer_) : nullptr;
}

using Attrs = std::span<const Attr>;

/// A tensor's elements, laid out as its dtype's Coding says.
struct Payload {
  static Payload of(std::string decoded);

  std::shared_ptr<const Source> owner;  ///< Null if the bytes are in the module's source.
  std::string_view bytes;
  std::vector<std::string> strings;  ///< Used instead of `bytes` for a tensor of strings.
};

/// The contents of a weight or a constant.
struct Tensor {
  const Type* type = nullptr;
  /// The decoded elements in row-major order, if there are at most kSmallTensor. A single element is a splat:
  /// it fills the whole tensor.
  Attrs elements;
  /// The payload in the source, as the file spells it. Readers leave it untouched, and it may not be paged
  /// in.
  std::string_view bytes;
  Str location;       ///< The file that holds the payload, if it is external.
  Str digest;         ///< A hash of the payload, where the dump has that instead of the payload.
  size_t offset = 0;  ///< Where its record starts in the source, if `load` needs that.
  /// Decodes the payload on demand, and throws Error or ParseError. It is null if the payload cannot be
  /// decoded.
  Payload (*load)(const Tensor& tensor, const Source& source) = nullptr;
  /// In a saved module, it is equal for tensors that shared their bytes in the file. Otherwise it is 0.
  uint32_t storage = 0;
};

/// Returns null if no attribute has that name.
inline const Attr* find_attr(Attrs attrs, std::string_view name) {
  for (const Attr& attr : attrs) {
    if (attr.name() == name) return &attr;
  }
  return nullptr;
}

/// Formats an attribute for people, as in `[1, 2]`, `"same"` or `1e-05`. Stops with an ellipsis after about
/// `limit` bytes.
std::string attr_text(const Attr& attr, size_t limit = 200);

/// Formats a small tensor's elements as `3`, `[1, 2]` or `all 0`. Returns "" if they were not decoded.
std::string elements_text(const Tensor& tensor, size_t limit = 200);

}  // namespace irscope::ir
