#pragma once

// A ranked level as rows of cells, and the steps that turn it into a drawing, in the order they run.

#include "layout/level.h"

namespace irscope::layout {

/// One place in a layer: an item, or a lane by which a trunk passes. Cell i is item i.
struct Cell {
  int32_t rank = 0;
  int32_t left = 0;  ///< How far it reaches from `x`.
  int32_t right = 0;
  int32_t x = 0;
  uint32_t position = 0;   ///< In its layer.
  uint32_t top_slots = 1;  ///< A frame has a slot for each port, since their order is fixed.
  uint32_t bottom_slots = 1;
  bool is_solid = false;  ///< A box or a frame, not a line.
  bool is_border = false;
  bool is_critical = false;
};

/// A point where a line meets a cell. Pin i is port i; each lane has one more.
struct Pin {
  uint32_t cell = 0;
  int32_t offset = 0;
  uint32_t slot = 0;
};

/// Pulls two pins of neighbouring layers together, for ordering and placing.
struct Arc {
  uint32_t upper = 0;
  uint32_t lower = 0;
  bool is_turn = false;  ///< Only keeps a returning lane beside its end; nothing is drawn along it.
};

/// The part of one net that lies in the channel under layer `channel`: from one pin to several.
struct Fan {
  int32_t channel = 0;
  uint32_t from = 0;
  uint32_t begin = 0;  ///< The range of `Layers::fan_pins` that it leads to.
  uint32_t end = 0;
};

struct Layers {
  std::vector<Cell> cells;
  std::vector<Pin> pins;
  std::vector<Arc> arcs;
  std::vector<Fan> fans;  ///< The fan into a lane comes before the fan out of it.
  std::vector<uint32_t> fan_pins;
  std::vector<Size> sizes;  ///< By item, widened to hold the ports.
  Buckets<> rows;           ///< Cells by rank, left to right.
  Buckets<> arcs_above;     ///< By cell.
  Buckets<> arcs_below;
  Buckets<> ports;  ///< By item.

  int32_t x_of(uint32_t pin) const { return cells[pins[pin].cell].x + pins[pin].offset; }
  std::span<const uint32_t> targets(const Fan& fan) const {
    return {fan_pins.data() + fan.begin, fan_pins.data() + fan.end};
  }
};

Layers build_layers(const Level& level, const Ranking& ranking);

/// Orders each row for few crossings, in a bounded number of sweeps.
void order_layers(Layers& layers);

/// Spreads each box's outputs along its bottom, and settles its size and reach.
void place_outputs(const Level& level, Layers& layers);

/// Gives each cell its x, keeping `padding` on both sides, and returns the width.
int32_t place_cells(Layers& layers, int32_t padding);

/// Slides each box's inputs along its top, under their sources where they can be.
void place_inputs(const Level& level, Layers& layers);

/// Gives everything its y, and traces the routes. Leaves the width and the heading to the caller.
LevelDrawing route(const Level& level, const Layers& layers);

}  // namespace irscope::layout
