#pragma once

// A chart of a table's rows, in the units of its axes. The SVG and the viewer both draw this.

#include <vector>

#include "table/figure.h"

namespace irscope::table {

struct Plot {
  struct Axis {
    std::string title;
    Unit unit = Unit::Count;
    /// If not empty, label i names the interval from i to i + 1. A vertical axis with labels runs downwards.
    std::vector<std::string> labels;
    bool is_power_of_ten = false;  ///< Whether coordinates are exponents of ten.

    bool is_fractional() const { return !is_power_of_ten && (unit == Unit::Share || unit == Unit::Plain); }
    /// The least distance between two ticks.
    double least_step() const {
      if (is_fractional()) return 1e-9;
      return unit == Unit::Microseconds ? 1e-3 : 1;
    }
  };
  /// The rectangle of one row.
  struct Mark {
    double x0 = 0;
    double x1 = 0;
    double y0 = 0;
    double y1 = 0;
    uint32_t row = 0;
    uint8_t group = 0;
  };
  struct Curve {
    std::string label;  ///< The text in the legend, which may be empty.
    std::vector<std::pair<double, double>> points;
  };

  std::string title;
  Axis x;
  Axis y;
  std::vector<std::string> groups;  ///< What each colour means; at most 8.
  std::vector<Mark> marks;
  std::vector<Curve> curves;
};

}  // namespace irscope::table
