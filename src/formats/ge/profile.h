#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::ge {

/// msprof's op_summary CSV, which has a row for each execution of a task.
extern const ProfileFormat kOpSummary;

}  // namespace irscope::formats::ge
