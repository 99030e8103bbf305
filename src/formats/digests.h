#pragma once

// `irscope record` leaves a hash of each constant in the text of a stage, as a comment of that text's
// language:
//
//     // irscope-digest 3f0c9a5be1d24470a1c86f1f20d9be55 meta[relay.Constant][0]

#include "ir/builder.h"

namespace irscope::formats {

/// Gives each hash between those offsets to the weight of its name, unless the file has that weight's
/// contents.
void read_digests(ir::Builder& builder, size_t begin, size_t end);

}  // namespace irscope::formats
