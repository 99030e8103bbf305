#pragma once

// What the viewer knows of the open compilation as a whole.

#include "routes/parameters.h"

namespace irscope::routes {

struct Stage : records::StageFields {
  std::string stamp;      ///< It changes when the stage's files do.
  Omittable<bool> first;  ///< This and the figures are absent until the stage has been compared.
  IRSCOPE_RECORD(Stage, index, number, name, stamp, phase, description, opt_level, first, ops, changed, error,
                 added, removed, rewritten, partial, verdict, unseen_weights, unseen_attributes, patterns)
};

/// An option of a table's question that the user can set.
struct Control {
  std::string name;
  std::string help;
  std::string_view type;
  std::vector<std::string> choices;
  std::string initial;
  IRSCOPE_RECORD(Control, name, help, type, choices, initial)
};

struct TableTab {
  std::string_view name;
  std::string_view title;
  bool colours = false;
  std::vector<Control> controls;
  IRSCOPE_RECORD(TableTab, name, title, colours, controls)
};

struct Session {
  std::string title;
  size_t start = 0;
  std::string trouble;   ///< Why the files could not be opened again after they changed.
  std::string measures;  ///< It changes when a profile or a compared run does.
  std::string colour;    ///< What to colour by at first, as "table:column". It may be empty.
  std::vector<std::string> notes;
  std::vector<TableTab> tables;
  std::vector<Stage> stages;
  IRSCOPE_RECORD(Session, title, start, trouble, measures, colour, notes, tables, stages)
};

/// Opens the files again first, if they have changed.
Session answer_session(const Parameters& parameters);

}  // namespace irscope::routes
