#include "cli/program.h"

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/handover.h"
#include "platform/heap.h"
#include "platform/mapping.h"
#include "platform/process.h"

int irscope_main(int count, char** words) try {
  using namespace irscope;
  Output out = Output::standard();
  Output err = Output::standard_error();
  cli::Console console(out, err);
  const char* no_colour = std::getenv("NO_COLOR");
  console.has_colour =
      platform::File::standard_output().is_terminal() && (no_colour == nullptr || *no_colour == 0);
  console.has_progress = platform::File::standard_error().is_terminal();
  const std::vector<std::string> arguments(words + 1, words + count);
  cli::hand_over_if_python(arguments);
  platform::prepare_heap();
  const platform::TruncationGuard guard;
  platform::handle_signals(Output::remove_unfinished);
  return cli::run(arguments, console);
} catch (const std::exception& error) {
  std::fprintf(stderr, "irscope: error: %s\n", irscope::printable(irscope::message_of(error)).c_str());
  return 2;
}
