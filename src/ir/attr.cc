#include "ir/attr.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "base/text.h"

namespace irscope::ir {
namespace {

/// The shortest text that reads back the same; a float32 that was widened prints as a float32.
std::string real_text(double value) {
  if (std::isnan(value)) return "nan";
  if (std::abs(value) <= std::numeric_limits<float>::max() && static_cast<float>(value) == value) {
    return fmt::format("{}", static_cast<float>(value));
  }
  return fmt::format("{}", value);
}

std::string items_text(Attrs items, std::string_view brackets, size_t limit) {
  std::string text(1, brackets[0]);
  for (const Attr& item : items) {
    if (text.size() > 1) text += ", ";
    if (text.size() >= limit) return text + "…" + brackets[1];
    if (!item.name().empty()) text += item.name().string() + "=";
    text += attr_text(item, limit > text.size() + 16 ? limit - text.size() : 16);
  }
  return text + brackets[1];
}

}  // namespace

Attr Attr::boolean(bool value) {
  Attr attr(Kind::Bool);
  attr.int_ = value ? 1 : 0;
  return attr;
}

Attr Attr::integer(int64_t value) {
  Attr attr(Kind::Int);
  attr.int_ = value;
  return attr;
}

Attr Attr::real(double value) {
  Attr attr(Kind::Float);
  attr.real_ = value;
  return attr;
}

Attr Attr::string(Str value) {
  Attr attr(Kind::String);
  std::construct_at(&attr.str_, value);
  return attr;
}

Attr Attr::symbol(Str value) {
  Attr attr = string(value);
  attr.kind_ = Kind::Symbol;
  return attr;
}

Attr Attr::bytes(std::string_view in_source) {
  Attr attr(Kind::Bytes);
  attr.pointer_ = in_source.data();
  attr.size_ = in_source.size();
  return attr;
}

Attr Attr::type(const Type* value) {
  Attr attr(Kind::Type);
  attr.pointer_ = value;
  return attr;
}

Attr Attr::tensor(const Tensor* value) {
  Attr attr(Kind::Tensor);
  attr.pointer_ = value;
  return attr;
}

Attr Attr::group(Kind kind, std::span<const Attr> items) {
  Attr attr(kind);
  attr.pointer_ = items.data();
  attr.size_ = items.size();
  return attr;
}

Attr Attr::named(Str name) const {
  Attr attr = *this;
  attr.name_ = name;
  return attr;
}

int64_t Attr::as_int() const {
  if (kind_ == Kind::Float) return std::abs(real_) < 9e18 ? static_cast<int64_t>(real_) : 0;
  return is_number() ? int_ : 0;
}

double Attr::as_real() const { return kind_ == Kind::Float ? real_ : static_cast<double>(as_int()); }

Str Attr::as_str() const { return kind_ == Kind::String || kind_ == Kind::Symbol ? str_ : Str(); }

std::string_view Attr::as_bytes() const {
  if (kind_ != Kind::Bytes) return {};
  return {static_cast<const char*>(pointer_), static_cast<size_t>(size_)};
}

std::span<const Attr> Attr::items() const {
  if (kind_ != Kind::List && kind_ != Kind::Dict) return {};
  return {static_cast<const Attr*>(pointer_), static_cast<size_t>(size_)};
}

const Type* Attr::as_type() const {
  return kind_ == Kind::Type ? static_cast<const Type*>(pointer_) : nullptr;
}

const Tensor* Attr::as_tensor() const {
  return kind_ == Kind::Tensor ? static_cast<const Tensor*>(pointer_) : nullptr;
}

Payload Payload::of(std::string decoded) {
  const std::shared_ptr<const Source> owner = Source::from_bytes("", std::move(decoded));
  return {owner, owner->bytes()};
}

const Attr* find_attr(Attrs attrs, std::string_view name) {
  for (const Attr& attr : attrs) {
    if (attr.name() == name) return &attr;
  }
  return nullptr;
}

std::string attr_text(const Attr& attr, size_t limit) {
  switch (attr.kind()) {
    case Attr::Kind::None:
      return "none";
    case Attr::Kind::Bool:
      return attr.as_int() != 0 ? "true" : "false";
    case Attr::Kind::Int:
      return std::to_string(attr.as_int());
    case Attr::Kind::Float:
      return real_text(attr.as_real());
    case Attr::Kind::String:
      return "\"" + elide(attr.as_str(), limit) + "\"";
    case Attr::Kind::Symbol:
      return elide(attr.as_str(), limit);
    case Attr::Kind::Bytes:
      return "<" + counted(attr.as_bytes().size(), "byte") + ">";
    case Attr::Kind::List:
      return items_text(attr.items(), "[]", limit);
    case Attr::Kind::Dict:
      return items_text(attr.items(), "{}", limit);
    case Attr::Kind::Type:
      return type_text(attr.as_type());
    case Attr::Kind::Tensor: {
      const std::string elements = elements_text(*attr.as_tensor(), limit);
      return elements.empty() ? "<" + type_text(attr.as_tensor()->type) + ">" : elements;
    }
  }
  return {};
}

std::string elements_text(const Tensor& tensor, size_t limit) {
  const std::optional<int64_t> count = element_count(tensor.type);
  if (tensor.elements.empty()) return count == 0 ? "[]" : "";
  if (tensor.elements.size() > 1) return items_text(tensor.elements, "[]", limit);
  const std::string element = attr_text(tensor.elements[0], limit);
  return count == 1 || tensor.type == nullptr || !tensor.type->ranked ? element : "all " + element;
}

}  // namespace irscope::ir
