#pragma once

// The matchers propose, and the checker disposes. It walks both modules under a mapping and reports whatever
// differs, so a poor match makes a diff longer, and never makes it miss a change. Its rule is that the
// earlier graph and the diff together must say what the later graph is, up to what means nothing:
//
//   - names, ids and scopes; the origins and the source lines of ops;
//   - the order of ops in the file, unless they use the same memory (see ir/hazards.h);
//   - the order of a commutative op's operands, and of operands that have keywords;
//   - tuples that are made only to be taken apart, and how values get into and out of a call's own body;
//   - which of several equal constants is read, how a file spells one, and weights that nothing reads;
//   - a type, a dim or a place that only one file gives, unless it is not what the other's ops make;
//   - attributes that the dialect calls bookkeeping, and those that have their default values.

#include "diff/diff.h"

namespace irscope::diff {

/// `diff` must have a change for each match of ops and each free op. This fills in their details, what they
/// are made of, and the boundary. It adds a change for each wrapper that differs.
void check(const Mapping& mapping, const Options& options, Diff& diff);

}  // namespace irscope::diff
