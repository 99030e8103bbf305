#pragma once

// The flags that several commands share.

#include <CLI/CLI.hpp>

#include "cli/request.h"

namespace irscope::cli {

/// Each flag that is parsed fills in a field of the request.
class Flags {
 protected:
  Flags(CLI::App& app, Request& request) : app_(app), request_(request) {}

  CLI::App& add_command(const char* name, const char* purpose, const char* example,
                        decltype(Request::command) run, int most_paths = 1);
  void add_stage(CLI::App& command,
                 const char* meaning = "By index, file number or name (default: the last)");
  void add_styles(CLI::App& command);
  static void add_choice(CLI::App& command, const char* flag, std::string& choice,
                         const std::vector<std::string>& choices, const char* meaning);
  void add_shapes(CLI::App& command);
  void add_table(CLI::App& command, const std::vector<std::string>& names);
  void add_scope_depth(CLI::App& command);
  void add_top(CLI::App& command);
  void add_plot(CLI::App& command, const char* meaning);
  CLI::Option* add_picture(CLI::App& command, const std::vector<std::string>& groups);
  void add_comparing(CLI::App& command, const char* meaning_of_all);
  void add_diff_rules(CLI::App& command);
  void add_tolerance(CLI::App& command);
  void add_overlays(CLI::App& command);

  CLI::App& app_;
  Request& request_;
};

}  // namespace irscope::cli
