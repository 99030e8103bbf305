#pragma once

// How values cross into and out of the computations that an instruction runs.

#include "formats/xla/shapes.h"
#include "formats/xla/syntax.h"

namespace irscope::formats::xla {

/// Whether the instruction runs the callee on whole tensors, as opposed to applying it to elements.
bool runs_callee(const Instruction& it, const Callee& callee);

/// Gives the block's arguments the op's operands from slot `first` on.
void connect_entry(ir::Builder& builder, ir::OpId op, size_t first, ir::BlockId block);
/// Gives the op's results from `first` on what the block yields.
void connect_exit(ir::Builder& builder, ir::OpId op, size_t first, ir::BlockId block);
/// Both, and the way back. A value that the body hands on untouched is not carried, and no longer yielded.
void connect_loop(ir::Builder& builder, ir::OpId op, ir::BlockId condition, ir::BlockId body);

}  // namespace irscope::formats::xla
