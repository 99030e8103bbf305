#pragma once

// Joins a profile's timings to a graph's ops.

#include "measure/profile.h"
#include "ops/inference.h"

namespace irscope::measure {

/// By timing, the ids of its ops.
using OpsByTiming = std::vector<std::vector<uint32_t>>;

/// Returns the ops of each timing, found by the framework's id, the name, a kernel's name or hash, or the
/// names of the ops that it was made from. Timings that share such a key go to the ops that share it, in
/// execution order. A single timing goes to all of those ops.
OpsByTiming ops_by_name(const ir::Profile& profile, const ir::Module& module);

/// Describes each timing that has ops, with their scope, source lines, arithmetic and bytes.
void describe_timings(const ir::Profile& profile, const OpsByTiming& ops, const ir::Module& module,
                      const ops::Inference& inference, std::vector<JoinedTiming>& joined);

/// Maps a value's id to the dims that the profile recorded for it, as an operand or a result of a joined op.
std::unordered_map<uint32_t, ops::Numbers> observed_shapes(const ir::Profile& profile, const OpsByTiming& ops,
                                                           const ir::Module& module);

}  // namespace irscope::measure
