#pragma once

#include "page/display_list.h"
#include "records/inspector.h"
#include "workspace/view.h"

namespace irscope::page {

/// The page that the server gives, which loads `app.js` and `app.css` from beside it.
std::string served_page();

struct EmbeddedStage {
  records::Graph graph;
  Dict<records::Op> ops;
  Dict<records::Value> values;
  IRSCOPE_RECORD(EmbeddedStage, graph, ops, values)
};

/// The data inside an offline page.
struct Embedded {
  std::string title;
  bool dark = false;
  DisplayList picture;
  Omittable<DisplayList> opened;  ///< The picture with all frames open. It is absent for a very large graph.
  DisplayList closed;
  Omittable<records::Changes> changes;
  std::vector<EmbeddedStage> stages;  ///< A diff has two.
  IRSCOPE_RECORD(Embedded, title, dark, picture, opened, closed, changes, stages)
};

/// Writes one file with the viewer, the picture, and what the inspector says of everything in the picture, in
/// closed frames too.
void write_offline_page(const workspace::Drawn& drawn, bool is_dark, Output& out);

/// Gzips the bytes, and spells them in base 64. web/src/gunzip.ts is the reverse.
std::string packed_for_page(std::string_view bytes);

/// Writes JSON as an element of a page.
void write_json_element(std::string_view id, std::string_view json, Output& out);

}  // namespace irscope::page
