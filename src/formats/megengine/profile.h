#pragma once

#include "formats/profile_builder.h"

namespace irscope::formats::megengine {

/// The graph profiler's profile.json. Its rows are in the order of the file's operators, as in
/// profile_analyze.
extern const ProfileFormat kProfile;
/// The eager profiler's chrome_timeline.json.
extern const ProfileFormat kTimeline;

}  // namespace irscope::formats::megengine
