#pragma once

// How `diff` and `history` tell of a change.

#include "cli/common.h"
#include "series/history.h"

namespace irscope::cli {

using Ops = std::vector<series::OpRef>;

Ops refs_of(const ir::Module& module, const std::vector<ir::OpId>& ops);

/// "conv1 (Conv2D) + relu1 (LeakyRelu)"; an op with no name is "add id:3".
std::string ops_text(const Ops& ops);

/// The ops of a change on one line: both sides, or one if the other is empty or reads the same.
std::string sides_text(const Ops& before, const Ops& after);

/// The keys `kind`, `before`, `after`, `matched_by` and `details`, into an object that is open.
void write_change_fields(diff::Kind kind, const Ops& before, const Ops& after, diff::Reason reason,
                         const std::vector<diff::Detail>& details, JsonWriter& json);
void write_op(const series::OpRef& op, JsonWriter& json);
void write_details(const std::vector<diff::Detail>& details, JsonWriter& json);

/// The keys `index` (or `key`), `number` and `name`.
void write_stage_fields(const series::Series& series, size_t stage, JsonWriter& json,
                        std::string_view key = "index");

/// `text`, made printable, in the colour of a kind of change if the console has colour.
std::string tinted(const Console& console, diff::Kind kind, std::string_view text);

}  // namespace irscope::cli
