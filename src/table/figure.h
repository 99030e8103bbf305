#pragma once

#include <cstdint>
#include <string>

namespace irscope::table {

enum class Unit : uint8_t {
  Plain,
  Count,     ///< A whole number.
  Fraction,  ///< Near 1, so it needs more digits.
  Operations,
  Share,  ///< Of 1.
  Bar,    ///< The same, and drawn as well.
  Bytes,
  Microseconds,
  OpsPerSecond,
  BytesPerSecond,
};

/// A measured number. People get a few digits and the unit, and programs get all of it.
struct Figure {
  double value = 0;
  Unit unit = Unit::Plain;

  std::string text() const;
  bool operator==(const Figure&) const = default;
};

/// That many characters, of which the share is filled.
std::string bar_of(double share, int length);

}  // namespace irscope::table
