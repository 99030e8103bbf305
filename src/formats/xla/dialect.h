#pragma once

#include "ir/dialect.h"

namespace irscope::formats::xla {

const ir::Dialect& hlo_dialect();

/// What a `custom-call` does, as far as its target and its attributes say.
ir::OpKind custom_call_kind(const ir::Op& op);

}  // namespace irscope::formats::xla
