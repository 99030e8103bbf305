#pragma once

#include <string_view>

namespace irscope {

/// The little-endian number at `offset`. What lies past the end of `bytes` reads as zeros.
template <class T>
T fixed_at(std::string_view bytes, size_t offset) {
  T value = 0;
  if (offset < bytes.size()) bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

}  // namespace irscope
