#pragma once

#include "formats/format.h"
#include "formats/torch/program.h"
#include "ir/builder.h"

namespace irscope::formats::torch {

/// Builds the root as the main graph, and its submodules as regions and functions.
void lower_program(const Program& program, const ReadOptions& options, ir::Builder& builder);

}  // namespace irscope::formats::torch
