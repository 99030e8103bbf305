#pragma once

// std::from_chars for floating-point numbers, which libc++ lacks before its version 20.

#include <charconv>

namespace irscope {

std::from_chars_result real_from_chars(const char* begin, const char* end, float& number);
std::from_chars_result real_from_chars(const char* begin, const char* end, double& number);

}  // namespace irscope
