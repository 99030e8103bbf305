#pragma once

// The analyses of one graph. Each gives a table, and the viewer's panel and its "colour by" take any of them.

#include <span>

#include "ir/module.h"
#include "table/table.h"

namespace irscope::analysis {

struct Analysis {
  std::string_view name;
  std::string_view title;
  table::Table (*run)(const ir::Module& module);
};

std::span<const Analysis> all_analyses();

}  // namespace irscope::analysis
