#include "base/real_from_chars.h"

#include <fast_float/fast_float.h>

namespace irscope {

std::from_chars_result real_from_chars(const char* begin, const char* end, float& number) {
  const auto result = fast_float::from_chars(begin, end, number);
  return {result.ptr, result.ec};
}

std::from_chars_result real_from_chars(const char* begin, const char* end, double& number) {
  const auto result = fast_float::from_chars(begin, end, number);
  return {result.ptr, result.ec};
}

}  // namespace irscope
