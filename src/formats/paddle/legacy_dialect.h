#pragma once

#include "ir/dialect.h"

namespace irscope::formats::paddle {

/// For the ops of a ProgramDesc. Where an op or an attribute kept its name in PIR, PIR's dialect answers.
const ir::Dialect& legacy_dialect();

}  // namespace irscope::formats::paddle
