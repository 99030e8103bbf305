#pragma once

// A cascade of matchers over one mapping, with the most reliable first. Each looks only at nodes that are
// still free.

#include "diff/ancestry.h"

namespace irscope::diff {

/// Matches ops with those that the compiler says it made them from.
void match_origins(Mapping& mapping);

/// Matches a kernel with the ops that its name spells.
void match_kernels(Mapping& mapping);

/// Pairs nodes of one type by a name that is unique on both sides.
void match_names(Mapping& mapping);

/// Pairs the nodes whose names are binding: the graph's inputs, and weights that only their names tell apart.
/// Weights with numbered names count only if both graphs have the same set of them.
void match_binding_names(Mapping& mapping);

/// Pairs the graph's inputs by position, if both graphs take the same types in the same order.
void match_inputs(Mapping& mapping);

/// Matches an op with the chain of ops whose names its own name concatenates.
void match_joined_names(Mapping& mapping);

/// Pairs weights whose contents are unique on both sides.
void match_weights(Mapping& mapping);

enum class Likeness : uint8_t { Exact, Types };

/// Pairs in order the ops of each function that nothing calls, if it has kept its name and its ops are that
/// alike.
void match_uncalled_functions(Mapping& mapping, Likeness likeness);

/// Pairs the common prefix and suffix of large graphs that differ in one short stretch of their files.
void match_ends(Mapping& mapping);

/// Grows the mapping from what is matched and from structural hashes, taking the likeliest pair first.
void match_structure(Mapping& mapping, const Ancestries& ancestries);

/// Pairs the ops in the bodies of scalars of paired ops.
void match_scalar_bodies(Mapping& mapping);

/// Finds the free ops that duplicate a matched op's computation, such as those that CSE removes.
void find_twins(Mapping& mapping);

/// Gives pairs that were matched by structure other partners, or none, where that shortens the explanation.
void repair(Mapping& mapping, const Ancestries& ancestries);

/// Groups the remaining ops by the matched nodes around them, into many-to-many rewrites.
void match_rewrites(Mapping& mapping);

/// Adds to a matched op the free ops after it that it appears to have absorbed, as Conv absorbs BatchNorm.
void match_absorbed(Mapping& mapping);

/// Adds to a match of several ops the free static ops that only it uses, such as those that fold a batch
/// norm.
void match_static_operands(Mapping& mapping);

/// Runs the whole cascade. Swapping the graphs gives the same matches with their sides swapped.
Mapping match(const Graph& a, const Graph& b);

}  // namespace irscope::diff
