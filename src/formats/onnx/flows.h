#pragma once

#include "ir/builder.h"

namespace irscope::formats::onnx {

/// States how values cross the borders of an op's regions, once the op and their blocks are complete.
/// If, Loop and Scan follow their schemas, with a warning where the counts do not fit. For any other op,
/// operands pair with arguments, and yields with results, where they are equally many.
void add_flows(ir::Builder& builder, ir::OpId op);

}  // namespace irscope::formats::onnx
