#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"

namespace irscope {

/// An interned string of any bytes, one pointer wide, valid as long as its pool. It carries its hash, so
/// strings of different pools compare in constant time too. The default is "".
class Str {
 public:
  constexpr Str() = default;

  std::string_view view() const {
    if (header_ == nullptr) return {};
    return {reinterpret_cast<const char*>(header_ + 1), header_->size};
  }
  operator std::string_view() const { return view(); }
  std::string string() const { return std::string(view()); }
  bool empty() const { return header_ == nullptr; }
  /// `hash_bytes` of the text; 0 for "".
  uint64_t hash() const { return header_ != nullptr ? header_->hash : 0; }

  friend bool operator==(Str a, Str b) {
    return a.header_ == b.header_ || (a.hash() == b.hash() && a.view() == b.view());
  }
  friend bool operator==(Str a, std::string_view b) { return a.view() == b; }

 private:
  friend class StringPool;
  struct Header {  // The text follows it.
    uint64_t hash;
    size_t size;
  };
  const Header* header_ = nullptr;
};

class StringPool {
 public:
  Str intern(std::string_view text);

 private:
  void grow();

  Arena arena_;
  std::vector<Str> slots_ = std::vector<Str>(256);  // Open addressing, at most half full.
  size_t count_ = 0;
};

}  // namespace irscope

template <>
struct std::hash<irscope::Str> {
  size_t operator()(irscope::Str text) const noexcept { return text.hash(); }
};
