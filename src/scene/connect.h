#pragma once

// Turns wires between parts into lines between the shapes in sight.

#include "scene/outline.h"

namespace irscope::scene {

/// A place where lines leave a shape.
struct Outlet {
  uint32_t shape = 0;
  uint32_t digit = kNone;  ///< Which result it is, where that needs saying.
  std::string label;
  const Wire* wire = nullptr;  ///< One of those it stands for.
};

struct Connection {
  Line line;
  uint32_t outlet = 0;
  uint32_t digit = kNone;  ///< Which operand it is, where that needs saying.
};

struct Connections {
  std::vector<Outlet> outlets;
  std::vector<Connection> connections;
};

/// `shape_of` gives each part's shape, or that of the closed frame around it, or kNone; `part_of` is its
/// inverse.
Connections connect(const Outline& outline, const std::vector<uint32_t>& shape_of,
                    const std::vector<uint32_t>& part_of, EdgeLabels labels);

}  // namespace irscope::scene
