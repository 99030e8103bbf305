#pragma once

// What `irscope record --passes` leaves beside the stages. docs/running.md gives the format.

#include <string_view>

#include "codec/source.h"

namespace irscope::series {

inline constexpr std::string_view kRecordingManifest = "irscope-recording.json";
/// This folder has the stages in the forms that runtimes load. They are no stages of their own.
inline constexpr std::string_view kRunnableFolder = "irscope-runnable";

/// Throws Error if the manifest is of a later version than this program reads.
void check_recording_version(const Source& manifest);

}  // namespace irscope::series
