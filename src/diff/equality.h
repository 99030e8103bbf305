#pragma once

// When two attributes, tensors or types of different modules say the same. The matchers go by hashes, which
// take close numbers for equal. The checker goes by the comparisons, which do not.

#include "ir/module.h"

namespace irscope::diff {

/// Ignores the attribute's own name. Numbers that are equal as float32 have equal hashes.
uint64_t hash_of(const ir::Attr& attr);

/// Of the elements alone; 0 if the file does not have them. A large tensor's depends on how the file spells
/// it.
uint64_t contents_hash(const ir::Tensor* tensor);

/// False only if both shapes are known and cannot be the same: an unknown dim fits any size.
bool shapes_fit(const ir::Type& a, const ir::Type& b);

/// Compares what two modules hold.
class Equality {
 public:
  Equality(const ir::Module& before, const ir::Module& after);

  /// Ignores the attributes' own names. All NaNs are equal, and −0.0 is not 0.0. Unless the dialect has exact
  /// numbers, 1 equals 1.0, and a float64 equals the float32 that it rounds to. Two tensors that lack their
  /// contents are equal if their types are.
  bool same_value(const ir::Attr& before, const ir::Attr& after) const;

  /// Whether the elements are equal, however each file spells them; nothing if the files do not tell.
  std::optional<bool> same_contents(const ir::Tensor* before, const ir::Tensor* after) const;

 private:
  bool same_items(const ir::Attr& before, const ir::Attr& after) const;

  const ir::Module& before_;
  const ir::Module& after_;
  bool has_exact_numbers_;
};

}  // namespace irscope::diff
