#pragma once

// The text that MegEngine's compare_binary_iodump prints. A record is a path, the titles of the two tensors
// wrapped at 70 columns, and a verdict.

#include "codec/source.h"
#include "formats/tensor_dumps.h"

namespace irscope::formats::megengine {

/// In the report's order; none if it is not such a text. Other lines may come between the records.
std::vector<ReportedMismatch> read_compare_report(const Source& source);

}  // namespace irscope::formats::megengine
