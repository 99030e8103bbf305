#pragma once

// Which operand of one op goes with which of its counterpart.

#include "diff/checker/context.h"

namespace irscope::diff {

/// Null where one graph has nothing in that place.
using ReadPair = Both<const Read*>;

/// By slot and by place within the slot. `slots`, unless it is empty, gives each old slot's new one, or
/// kNone.
void line_up_by_place(const Both<std::vector<Read>>& reads, std::span<const uint32_t> slots,
                      std::vector<ReadPair>& pairs);

/// Where order means nothing: those that are the same find each other, then those that have an origin in
/// common, and the rest pair off in order.
void line_up_by_source(const Context& context, const Both<std::vector<Read>>& reads,
                       std::vector<ReadPair>& pairs);

/// For two lists of slots whose last ones go to `values`, such as a loop's operands and its body's arguments:
/// each old slot's new one, by the values' counterparts. Empty if the slots are as many, or do not fit the
/// values.
std::vector<uint32_t> slots_following(const Context& context, Both<std::span<const ir::ValueId>> values,
                                      Both<size_t> slot_counts);

/// Each old slot's new one, if two ops have the same keywords in another order; or else nothing.
std::vector<uint32_t> slots_by_keyword(Both<const ir::Op*> ops);

}  // namespace irscope::diff
