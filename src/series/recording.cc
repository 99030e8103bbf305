#include "series/recording.h"

#include <fmt/core.h>

#include "codec/json.h"

namespace irscope::series {

void check_recording_version(const Source& manifest) {
  constexpr int64_t kVersion = 1;
  const int64_t version = json::Document::salvage(manifest.bytes()).root()["version"].as_int();
  if (version > kVersion)
    throw Error(
        fmt::format("{}: the recording has version {}, and this irscope reads up to {}; upgrade irscope",
                    manifest.path(), version, kVersion));
}

}  // namespace irscope::series
