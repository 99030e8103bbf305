#pragma once

// A table for the viewer, a page of rows at a time, and its plot.

#include "routes/parameters.h"

namespace irscope::routes {

struct Column {
  std::string name;
  bool numeric = false;
  bool is_main = false;  ///< It is the column that the table is about.
  bool colours = false;  ///< It is worth colouring a picture by.
  IRSCOPE_RECORD(Column, name, numeric, is_main, colours)
};

struct TableRow {
  uint32_t index = 0;
  std::vector<std::string> cells;
  std::vector<uint32_t> ops;
  IRSCOPE_RECORD(TableRow, index, cells, ops)
};

struct TablePage {
  size_t total = 0;
  bool has_plot = false;
  std::vector<std::string> notes;
  std::vector<Column> columns;
  int64_t found = -1;               ///< The position of `current` among the sorted rows, or -1.
  std::optional<TableRow> current;  ///< The row numbered `row`, or else the first that is about `op`.
  std::vector<TableRow> rows;
  IRSCOPE_RECORD(TablePage, total, has_plot, notes, columns, found, current, rows)
};

struct Axis {
  std::string title;
  std::string_view unit;  ///< "count", "bytes", "time" or "power".
  std::vector<std::string> labels;
  IRSCOPE_RECORD(Axis, title, unit, labels)
};

struct PlotGroup {
  std::string label;
  std::string colour;
  IRSCOPE_RECORD(PlotGroup, label, colour)
};

struct PlotMark : table::Plot::Mark {
  IRSCOPE_TUPLE(PlotMark, x0, x1, y0, y1, row, group)
};

struct PlotPoint {
  double x = 0;
  double y = 0;
  IRSCOPE_TUPLE(PlotPoint, x, y)
};

struct PlotCurve {
  std::string label;
  std::vector<PlotPoint> points;
  IRSCOPE_RECORD(PlotCurve, label, points)
};

struct PlotAnswer {
  std::string title;
  Axis x;
  Axis y;
  std::vector<PlotGroup> groups;
  std::vector<PlotMark> marks;
  std::vector<PlotCurve> curves;
  IRSCOPE_RECORD(PlotAnswer, title, x, y, groups, marks, curves)
};

TablePage answer_table(const Parameters& parameters);
PlotAnswer answer_plot(const Parameters& parameters);

}  // namespace irscope::routes
