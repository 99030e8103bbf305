#pragma once

#include <optional>
#include <string>

#include "codec/source.h"

namespace irscope::formats {

/// If the source is certainly not a graph that we read: what it is, and what to try.
std::optional<std::string> describe_foreign(const Source& source);

/// The most that can be said of a source that no format claims.
std::string describe_unknown(const Source& source);

}  // namespace irscope::formats
