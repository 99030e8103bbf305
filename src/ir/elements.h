#pragma once

#include <string_view>
#include <vector>

#include "ir/attr.h"

namespace irscope::ir {

/// Decodes little-endian `bytes` as the elements of a tensor of `type`. Gives nothing, and does not touch
/// the bytes, if there are over kSmallTensor, the dtype is not a plain number or the size does not match.
std::vector<Attr> decode_small(const Type* type, std::string_view bytes);

}  // namespace irscope::ir
