#pragma once

// The tables that the viewer's panel, its "colour by" and its plots can show.

#include "table/table.h"

namespace irscope::workspace {

class Workspace;
struct Settings;

struct TableKind {
  enum class Needs : uint8_t { Nothing, Streams, Profile, Comparison };

  std::string_view name;
  std::string_view title;
  table::Table (*make)(Workspace& workspace, size_t stage);
  bool can_colour = true;  ///< Whether the graph may be coloured by its columns.
  Needs needs = Needs::Nothing;
};

/// Those that have something to say about this workspace.
std::vector<const TableKind*> tables_for(Workspace& workspace);

/// "TABLE:COLUMN" for what the user brought to be shown; empty if that is only a graph.
std::string default_colour(const Settings& settings);

}  // namespace irscope::workspace
