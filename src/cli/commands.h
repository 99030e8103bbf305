#pragma once

#include "cli/console.h"
#include "cli/request.h"

namespace irscope::cli {

/// Runs a command line, without the program's name, and returns the exit status. Reports errors itself.
int run(const std::vector<std::string>& arguments, Console& console);

int run_view(const Request& request, Console& console);
int run_info(const Request& request, Console& console);
int run_check(const Request& request, Console& console);
int run_draw(const Request& request, Console& console);
int run_find(const Request& request, Console& console);
int run_diff(const Request& request, Console& console);
int run_passes(const Request& request, Console& console);
int run_history(const Request& request, Console& console);
int run_stats(const Request& request, Console& console);
int run_memory(const Request& request, Console& console);
int run_streams(const Request& request, Console& console);
int run_profile(const Request& request, Console& console);
int run_compare(const Request& request, Console& console);
int run_completion(const Request& request, Console& console);
int run_export(const Request& request, Console& console);

}  // namespace irscope::cli
