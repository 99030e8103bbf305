#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace irscope {

/// The index that points at nothing.
inline constexpr uint32_t kNone = UINT32_MAX;

/// An index into one particular array. `Tag` keeps ids of different arrays apart. The default is "none".
template <class Tag>
struct Id {
  uint32_t index = kNone;

  constexpr Id() = default;
  constexpr explicit Id(size_t i) : index(static_cast<uint32_t>(i)) {}
  constexpr explicit operator bool() const { return index != kNone; }
  constexpr auto operator<=>(const Id&) const = default;
};

}  // namespace irscope
