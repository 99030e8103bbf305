#pragma once

#include "questions/answer.h"
#include "questions/pictures.h"

namespace irscope::questions {

/// Prints the lines of the two texts whose ops have changed, as a unified diff does, with `context` lines
/// around them.
void print_changed_lines(const StagePair& pair, size_t context, const Printer& printer);

}  // namespace irscope::questions
