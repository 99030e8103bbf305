#pragma once

// A saved baseline: the figures of a compilation as a small JSON file. docs/gate.md gives the format.

#include "base/output.h"
#include "gate/figures.h"

namespace irscope::gate {

void write_baseline(const Figures& figures, Output& out);

/// Returns nothing if the file is no baseline. Throws Error if it is a damaged one, or of a later version.
std::optional<Figures> read_baseline(const std::shared_ptr<const Source>& file);

}  // namespace irscope::gate
