#pragma once

#include <string_view>

#include "base/output.h"

namespace irscope::cli {

/// Where a command speaks: results to `out`, everything else to `err`.
class Console {
 public:
  Console(Output& results, Output& remarks) : out(results), err_(remarks) {}

  /// Each is one line, made printable, and is shown at once.
  void note(std::string_view text) { remark("note", text); }
  void warn(std::string_view text) { remark("warning", text); }
  void error(std::string_view text) { remark("error", text); }

  /// Redraws a bar on a terminal, and takes it away when `done` reaches `total`.
  void progress(size_t done, size_t total);

  Output& out;
  bool has_colour = false;    ///< Whether `out` may have colour codes.
  bool has_progress = false;  ///< Whether the remarks go to a terminal.

 private:
  void remark(std::string_view kind, std::string_view text);

  Output& err_;
};

}  // namespace irscope::cli
