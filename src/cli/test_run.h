#pragma once

// For tests: runs a command line in this process.

#include "base/test_folder.h"
#include "cli/commands.h"

namespace irscope::cli::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

inline Outcome irscope(const std::vector<std::string>& arguments) {
  Output out;
  Output err;
  Console console(out, err);
  const int status = run(arguments, console);
  return {status, out.text(), err.text()};
}

inline std::string example(const std::string& name) { return IRSCOPE_ROOT "/examples/" + name; }

}  // namespace irscope::cli::test
