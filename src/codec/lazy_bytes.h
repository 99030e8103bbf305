#pragma once

// Reads weights from start to end without keeping them in a browser's memory. See platform/mapping.h.

#include <cstdint>
#include <string_view>

namespace irscope {

uint64_t hash_lazy_bytes(std::string_view bytes);
bool are_equal_lazy_bytes(std::string_view a, std::string_view b);

}  // namespace irscope
