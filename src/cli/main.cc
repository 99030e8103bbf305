#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/handover.h"
#include "cli/heap.h"
#include "codec/truncation.h"

namespace {

/// A signal that the caller has switched off, as `nohup` does, stays so.
void clean_up_when_stopped() {
  const auto stop = [](int number) {
    irscope::Output::remove_unfinished();
    std::signal(number, SIG_DFL);
    std::raise(number);
  };
  for (int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    if (std::signal(number, stop) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  irscope::Output out = irscope::Output::standard();
  irscope::Output err = irscope::Output::standard_error();
  irscope::cli::Console console(out, err);
  const char* no_colour = std::getenv("NO_COLOR");
  console.has_colour = ::isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == 0);
  console.has_progress = ::isatty(STDERR_FILENO) != 0;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  irscope::cli::hand_over_if_python(arguments);
  irscope::cli::prepare_heap();
  const irscope::TruncationGuard guard;
  clean_up_when_stopped();
  // A closed pipe and a limit on file size become errors of `write`. Unlike SIG_IGN, a handler is not
  // inherited.
  for (int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int /*number*/) {});
  return irscope::cli::run(arguments, console);
} catch (const irscope::Error& error) {
  std::fprintf(stderr, "irscope: error: %s\n", irscope::printable(error.what()).c_str());
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "irscope: internal error: %s\n", error.what());
  return 2;
}
