#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/request.h"

namespace irscope::cli {

/// Every command with its flags. Parsing fills in `request`, which must outlive the result.
std::shared_ptr<CLI::App> make_grammar(Request& request);

}  // namespace irscope::cli
