#pragma once

// How `diff` and `history` tell of a change.

#include "cli/common.h"
#include "series/json.h"

namespace irscope::cli {

using series::Ops;
using series::refs_of;
using series::write_change_fields;
using series::write_details;

/// "conv1 (Conv2D) + relu1 (LeakyRelu)"; an op with no name is "add id:3".
std::string ops_text(const Ops& ops);

/// The ops of a change on one line: both sides, or one if the other is empty or reads the same.
std::string sides_text(const Ops& before, const Ops& after);

/// `text`, made printable, in the colour of a kind of change if the console has colour.
std::string tinted(const Console& console, diff::Kind kind, std::string_view text);

}  // namespace irscope::cli
