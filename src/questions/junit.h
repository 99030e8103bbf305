#pragma once

// A report in JUnit's XML, which CI servers show as tests.

#include <string>
#include <vector>

#include "base/output.h"

namespace irscope::questions {

struct JunitCase {
  enum class Result : uint8_t { Passed, Error, Failure };

  std::string name;
  Result result = Result::Passed;
  std::string message;
};

void write_junit(std::string_view suite, const std::vector<JunitCase>& cases, Output& out);

}  // namespace irscope::questions
