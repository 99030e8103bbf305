#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::tvm {

/// The debug executor's _tvmdbg_execution_trace.json, with what the graph dump beside it adds.
extern const ProfileFormat kDebugTrace;
/// A profiling report, as CSV, as JSON or as the printed table.
extern const ProfileFormat kReport;

}  // namespace irscope::formats::tvm
