#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "cli/commands.h"

int main(int argc, char** argv) try {
  irscope::Output out = irscope::Output::standard();
  irscope::Output err = irscope::Output::standard_error();
  irscope::cli::Console console(out, err);
  const char* no_colour = std::getenv("NO_COLOR");
  console.has_colour = ::isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == 0);
  console.has_progress = ::isatty(STDERR_FILENO) != 0;
  return irscope::cli::run({argv + 1, argv + argc}, console);
} catch (const std::exception& error) {
  std::fprintf(stderr, "irscope: internal error: %s\n", error.what());
  return 2;
}
