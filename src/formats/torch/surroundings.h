#pragma once

// What is printed around a graph and says more about it. Each function reads from `at` to the end of `text`.

#include "formats/torch/program.h"

namespace irscope::formats::torch {

/// The tree of layers that `print(gm)` puts before the code.
void read_layers(std::string_view text, size_t at, Program& program);

/// The signature after an exported program, with a loss if it is cut short.
void read_signature(std::string_view text, size_t at, Program& program);

/// The function `load_args` of a script that can be run, which has the types of the inputs.
void read_input_types(std::string_view text, size_t at, Program& program);

}  // namespace irscope::formats::torch
