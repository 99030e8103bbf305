#pragma once

// Between two layers, each net that does not run straight down gets a horizontal track.

#include <cstdint>
#include <span>
#include <vector>

namespace irscope::layout {

/// A net in one channel: the x of its lines to the layer above and to the layer below, each list sorted.
struct Bus {
  std::span<const int32_t> tops;
  std::span<const int32_t> bottoms;
  int32_t low = 0;
  int32_t high = 0;

  // The answer. Two nets that swap places would share a vertical line on any two tracks, so one of them is
  // split: its tops get one track and its bottoms another, joined at `joint`.
  int32_t top_track = 0;
  int32_t bottom_track = 0;
  int32_t joint = 0;
};

/// Chooses tracks, numbered from the top, with few crossings and no line on another. Returns their count.
int32_t assign_tracks(std::span<Bus> buses);

}  // namespace irscope::layout
