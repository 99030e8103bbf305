#pragma once

#include <span>
#include <vector>

#include "scene/picture.h"

namespace irscope::render {

struct Spot {
  double x = 0;
  double y = 0;
};

/// A step of a path: a straight line to `to`, or a quadratic curve to it that leans towards `corner`.
struct Stride {
  Spot to;
  Spot corner;
  bool is_curve = false;
};

/// A route with its corners rounded, replacing `path`. The first stride only gives the start.
void round_corners(std::span<const scene::Point> route, std::vector<Stride>& path);

/// The same path as straight pieces, replacing `spots`.
void flatten(std::span<const Stride> path, std::vector<Spot>& spots);

}  // namespace irscope::render
