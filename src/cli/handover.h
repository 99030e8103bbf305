#pragma once

// The commands that drive a real runtime are written in Python.

#include <array>
#include <string>
#include <vector>

namespace irscope::cli {

struct PythonCommand {
  const char* name;
  const char* purpose;
};

inline constexpr std::array<PythonCommand, 8> kPythonCommands = {{
    {"run", "Run a model on its real runtime, check a packed case, or find where two runs part"},
    {"bisect", "Find the first stage that gives wrong results, and the op that makes it so"},
    {"reduce", "Shrink a failing model to the fewest ops that still fail"},
    {"extract", "Write a part of a model as a model of its own"},
    {"precision", "Find the layers that lose accuracy in low precision, and those to keep in float"},
    {"pack", "Store a model with its inputs and outputs, to check elsewhere"},
    {"bench", "Time common operators on two runtimes"},
    {"record", "Run a script under its framework's profiler, or capture its compiler's passes"},
}};

/// If the arguments start with one of those, replaces this process by Python: IRSCOPE_PYTHON, or the one
/// beside this program, or python3. Returns otherwise. Throws Error if it cannot be started.
void hand_over_if_python(const std::vector<std::string>& arguments);

}  // namespace irscope::cli
