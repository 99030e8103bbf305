#include "cli/handover.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "platform/process.h"

namespace irscope::cli {
namespace {

namespace fs = std::filesystem;

// Its first argument is the package's folder in a checkout, or empty. `-c` puts the working folder first on
// the path, and that is replaced, so that no file there is imported by chance.
constexpr const char* kLauncher = R"(import importlib.util, runpy, sys
checkout = sys.argv.pop(1)
sys.path[:] = [checkout] * bool(checkout) + [it for it in sys.path if it]
if sys.version_info < (3, 10) or not importlib.util.find_spec("irscope"):
    print("irscope: error: this command needs the Python package, which", sys.executable, "lacks; run `pip install .`",
          "in irscope's folder, or name a Python of 3.10 or later that has it in IRSCOPE_PYTHON", file=sys.stderr)
    sys.exit(2)
runpy.run_module("irscope.commands", run_name="__main__"))";

}  // namespace

void hand_over_if_python(const std::vector<std::string>& arguments) {
  if (arguments.empty() || std::ranges::none_of(kPythonCommands, [&](const PythonCommand& known) {
        return arguments[0] == known.name;
      }))
    return;
  std::error_code error;
  const fs::path program = platform::program_path();
  const fs::path beside = program.parent_path() / "python3";
  const fs::path checkout = program.parent_path().parent_path() / "python";
  const fs::path library = program.parent_path() / "libirscope.so";
  const bool is_checkout =
      !program.empty() && fs::exists(checkout / "irscope/commands", error) && fs::exists(library, error);
  if (is_checkout) platform::set_variable("IRSCOPE_LIBRARY", library);
  std::string python = !program.empty() && fs::exists(beside, error) ? beside.string() : "python3";
  if (const char* named = std::getenv("IRSCOPE_PYTHON")) python = named;
  std::vector<std::string> words = {python, "-c", kLauncher, is_checkout ? checkout.string() : ""};
  words.insert(words.end(), arguments.begin(), arguments.end());
  platform::replace_process(words);
  throw Error(fmt::format("`irscope {}` needs Python, and {} cannot be started; name one in IRSCOPE_PYTHON",
                          arguments[0], words[0]));
}

}  // namespace irscope::cli
