#pragma once

// Says how far each kernel is from what the machine can do, by Williams, Waterman and Patterson's roofline.

#include "table/table.h"

namespace irscope::measure {

/// What some calls of a kernel did, and how long they took.
struct TimedWork {
  double us = 0;
  std::optional<double> operations;
  std::optional<double> bytes;

  /// The operations for each byte.
  std::optional<double> intensity() const {
    return operations > 0 && bytes > 0 ? std::optional(*operations / *bytes) : std::nullopt;
  }
};

struct Roofline {
  double operations_per_second = 0;
  double bytes_per_second = 0;

  /// Takes the best rate of any kernel for each peak that is still 0.
  void fill_from(std::span<const TimedWork> kernels);
  /// Returns how much sooner the work would be done at the peaks, or nothing if too little is known of it.
  std::optional<double> winnable_us(const TimedWork& work) const;
  /// Returns "compute" or "memory", whichever takes longer at the peaks, or empty text.
  std::string_view bound_of(const TimedWork& work) const;
  /// Draws a mark for each kernel that does arithmetic. `kernels` has an entry for each row of the table.
  table::Plot plot(std::span<const TimedWork> kernels) const;
};

}  // namespace irscope::measure
