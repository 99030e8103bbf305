#pragma once

// Compares the code of two kernels line by line. Variables may have been renamed, but only consistently: a
// line that reads another variable than before has changed, however alike it looks.

#include <array>

#include "ir/dialect.h"

namespace irscope::diff {

struct CodeLine {
  size_t number = 0;  ///< It counts from 1.
  std::string_view text;
};

struct CodeChange {
  std::vector<CodeLine> removed;
  std::vector<CodeLine> added;
  /// The lines that are only annotations, before and after. They are not among the others.
  std::array<std::string, 2> annotations;
};

CodeChange compare_code(std::string_view before, std::string_view after, const ir::CodeSyntax& syntax);

}  // namespace irscope::diff
