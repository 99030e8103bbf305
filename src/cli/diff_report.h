#pragma once

#include "cli/common.h"
#include "diff/diff.h"

namespace irscope::cli {

struct DiffSide {
  std::string title;
  ir::Module module;
};

/// In the style that the request asks for.
void report_diff(const DiffSide& before, const DiffSide& after, const diff::Diff& diff,
                 const Request& request, Console& console);

}  // namespace irscope::cli
