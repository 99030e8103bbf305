#pragma once

#include "ir/builder.h"

namespace irscope::formats::megengine {

/// Adds what follows from the ops as they were read, whatever the format: which constants are weights,
/// which names a person gave, scopes, port names, and the kind of an Elemwise.
void interpret(ir::Builder& b);

}  // namespace irscope::formats::megengine
