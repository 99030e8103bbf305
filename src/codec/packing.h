#pragma once

// Writes numbers, strings, containers and structures as bytes, and reads them back. Neither side checks
// what the bytes mean, so both must come from one version of irscope.

#include <bit>
#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "base/id.h"

/// Lets a structure be packed. It must name every member, so one that is added later cannot be forgotten.
#define IRSCOPE_PACKED_FIELDS(Type, ...)                \
  template <class T>                                    \
    requires std::same_as<std::remove_const_t<T>, Type> \
  auto packed_fields(T& structure) {                    \
    auto& [__VA_ARGS__] = structure;                    \
    return std::tie(__VA_ARGS__);                       \
  }

namespace irscope {

template <class T>
concept WholeNumber = std::integral<T> || std::is_enum_v<T>;

/// `Self` derives from this, and may add overloads of `put` for types of its own.
template <class Self>
class Packer {
 public:
  void put(WholeNumber auto number) {
    const auto value = static_cast<int64_t>(number);
    uint64_t zigzag = (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
    for (; zigzag >= 0x80; zigzag >>= 7) bytes += static_cast<char>(zigzag | 0x80);
    bytes += static_cast<char>(zigzag);
  }
  void put(double number) { put(std::bit_cast<uint64_t>(number)); }
  template <class Tag>
  void put(Id<Tag> id) {
    put(id.index + 1);
  }
  void put(std::string_view text) {
    put(text.size());
    bytes += text;
  }
  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) self().put(*item);
  }
  template <class A, class B>
  void put(const std::pair<A, B>& pair) {
    put_all(pair.first, pair.second);
  }
  template <std::ranges::sized_range Items>
    requires(!std::convertible_to<Items, std::string_view>)
  void put(const Items& items) {
    put(items.size());
    for (const auto& item : items) self().put(item);
  }
  template <class T>
    requires requires(const T& structure) { packed_fields(structure); }
  void put(const T& structure) {
    std::apply([&](const auto&... fields) { put_all(fields...); }, packed_fields(structure));
  }
  void put_all(const auto&... items) { (self().put(items), ...); }

  std::string bytes;

 private:
  friend Self;
  Packer() = default;
  Self& self() { return static_cast<Self&>(*this); }
};

/// The reverse of Packer. It throws Error if the bytes end early.
template <class Self>
class Unpacking {
 public:
  template <WholeNumber T>
  void get(T& number) {
    uint64_t zigzag = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(1)[0]);
      zigzag |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) break;
    }
    number = static_cast<T>((zigzag >> 1) ^ (0 - (zigzag & 1)));
  }
  void get(double& number) { number = std::bit_cast<double>(next<uint64_t>()); }
  template <class Tag>
  void get(Id<Tag>& id) {
    id.index = next<uint32_t>() - 1;
  }
  /// The view points into the bytes.
  std::string_view next_text() { return take(next<size_t>()); }
  void get(std::string& text) { text = next_text(); }
  template <class T>
  void get(std::optional<T>& item) {
    item = next<bool>() ? std::optional(next<T>()) : std::nullopt;
  }
  template <class A, class B>
  void get(std::pair<A, B>& pair) {
    get_all(pair.first, pair.second);
  }
  template <class T>
  void get(std::vector<T>& items) {
    items.resize(next<size_t>());
    for (T& item : items) self().get(item);
  }
  template <class Key, class T>
  void get(std::unordered_map<Key, T>& map) {
    for (auto& entry : next<std::vector<std::pair<Key, T>>>()) map.insert(std::move(entry));
  }
  template <class T>
    requires requires(T& structure) { packed_fields(structure); }
  void get(T& structure) {
    std::apply([&](auto&... fields) { get_all(fields...); }, packed_fields(structure));
  }
  void get_all(auto&... items) { (self().get(items), ...); }

  template <class T>
  T next() {
    T item{};
    self().get(item);
    return item;
  }

 private:
  friend Self;
  explicit Unpacking(std::string_view bytes) : rest_(bytes) {}
  Self& self() { return static_cast<Self&>(*this); }

  std::string_view take(size_t size) {
    if (size > rest_.size()) throw Error("the report is cut short or damaged");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace irscope
