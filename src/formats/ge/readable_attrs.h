#pragma once

#include "formats/ge/defs.h"

namespace irscope::formats::ge {

/// Reads what stands between the braces of `attrs = {...}` into the op's attributes and children. A value
/// that fits no known form is kept as its text. False if an entry has no name.
bool read_readable_attrs(ir::Builder& b, std::string_view text, OpDef& op);

}  // namespace irscope::formats::ge
