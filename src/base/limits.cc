#include "base/limits.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace irscope {

uint64_t Limit::value() const {
  const char* text = std::getenv(variable);
  if (text == nullptr || *text == 0) return default_value;
  const int64_t number = parse_int(text).value_or(-1);
  if (number < 0) throw Error(fmt::format("{} is '{}', which is no whole number", variable, text));
  return number;
}

std::string Limit::excess(std::string_view unit) const {
  return fmt::format("more than {}, which is the limit; {} sets another", counted(value(), unit), variable);
}

}  // namespace irscope
