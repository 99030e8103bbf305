#pragma once

// The checker walks both modules under the matchers' mapping and reports whatever differs. So a poor match
// makes a diff longer, and never makes it miss a change. Its rule is that the earlier graph and the diff
// together must determine the later graph, except for these, which mean nothing:
//
//   - names, ids and scopes; the origins and the source lines of ops;
//   - the order of ops in the file, unless they use the same memory (see ir/hazards.h);
//   - the order of a commutative op's operands, and of operands that have keywords;
//   - tuples that are made only to be taken apart, and how values get into and out of a call's own body;
//   - which of several equal constants is read, how a file spells one, and weights that nothing reads;
//   - a type, a dim or a device that only one file gives, unless it contradicts what the other's ops produce;
//   - the names of the variables in a kernel's code;
//   - attributes that the dialect calls bookkeeping, and those that have their default values.

#include "diff/diff.h"

namespace irscope::diff {

/// Fills in the details and the recipe of each change, and the boundary, and adds a change for each wrapper
/// that differs. `diff` must already have a change for each match of ops and each free op.
void check(const Mapping& mapping, const Options& options, Diff& diff);

}  // namespace irscope::diff
