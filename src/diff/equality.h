#pragma once

// When two attributes, tensors or types of different modules say the same. Numbers go by value, so an int32
// that a new file version widened, or a float32 written as a float64, is unchanged.

#include "ir/attr.h"

namespace irscope::diff {

/// Ignores the attribute's own name. Equal attributes have equal hashes.
uint64_t hash_of(const ir::Attr& attr);
bool same_value(const ir::Attr& a, const ir::Attr& b);

/// Of the elements alone; 0 if the file does not have them.
uint64_t contents_hash(const ir::Tensor* tensor);

/// False only if both shapes are known and cannot be the same: an unknown dim fits any size.
bool shapes_fit(const ir::Type& a, const ir::Type& b);

}  // namespace irscope::diff
