#pragma once

#include "ir/builder.h"

namespace irscope::formats::paddle {

/// The operand that the op overwrites; none if it works on no operand in place.
ir::ValueId overwritten_by(const ir::Op& op);

/// An op such as `array_write_` changes its operand, and later ops may go on using that operand rather than
/// its result. Gives each of those a control edge from the op, as nothing else says that they depend on it.
void order_after_writes(ir::Builder& builder);

}  // namespace irscope::formats::paddle
