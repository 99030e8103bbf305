#pragma once

// The figures that the viewer shows unasked: of a stage, of the selection, and by stage.

#include "routes/parameters.h"

namespace irscope::routes {

struct Highlight {
  std::string label;
  std::string figure;
  int64_t op = -1;  ///< An op that it is about, or -1.
  IRSCOPE_RECORD(Highlight, label, figure, op)
};

struct Topic {
  std::string title;
  std::string_view table;  ///< The table that has all of it.
  bool is_bad = false;
  std::vector<Highlight> highlights;
  size_t more = 0;  ///< How many highlights were left out.
  IRSCOPE_RECORD(Topic, title, table, is_bad, highlights, more)
};

struct Overview {
  std::vector<Topic> topics;
  IRSCOPE_RECORD(Overview, topics)
};

struct InstanceFigure {
  std::string title;
  uint32_t key = 0;
  std::string figure;  ///< Its time, or without a profile its multiply-adds.
  IRSCOPE_RECORD(InstanceFigure, title, key, figure)
};

struct Figures {
  std::vector<Highlight> figures;
  std::vector<InstanceFigure> instances;
  IRSCOPE_RECORD(Figures, figures, instances)
};

/// Each is null unless it is known in full.
struct StageCost {
  std::optional<int64_t> macs;
  std::optional<int64_t> peak_bytes;
  IRSCOPE_RECORD(StageCost, macs, peak_bytes)
};

Overview answer_overview(const Parameters& parameters);
/// Answers for an op, or for the frame of the picture that has the key `frame`.
Figures answer_figures(const Parameters& parameters);
/// Reads the stage by itself, so that the stages which the user is looking at stay in memory.
StageCost answer_cost(const Parameters& parameters);

}  // namespace irscope::routes
