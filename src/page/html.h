#pragma once

#include "base/output.h"
#include "diff/diff.h"
#include "ops/inference.h"
#include "scene/picture.h"

namespace irscope::page {

/// The page that the server gives, which loads `app.js` and `app.css` from beside it.
std::string served_page();

/// What an offline page is about. `before` and `diff` are null unless it shows a diff.
struct Contents {
  const ir::Module* module = nullptr;
  const ir::Module* before = nullptr;
  const diff::Diff* diff = nullptr;
  std::vector<ops::Binding> shapes;
};

/// One file with the viewer, the picture, and what the inspector says of everything in sight.
void write_offline_page(const scene::Picture& picture, const Contents& contents, bool is_dark, Output& out);

}  // namespace irscope::page
