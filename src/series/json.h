#pragma once

// Stages, changes and events as JSON, the same for the commands and the viewer.

#include "base/json_writer.h"
#include "series/history.h"

namespace irscope::series {

using Ops = std::vector<OpRef>;

Ops refs_of(const ir::Module& module, const std::vector<ir::OpId>& ops);

/// The keys `kind`, `before`, `after`, `matched_by` and `details`, into an object that is open.
void write_change_fields(diff::Kind kind, const Ops& before, const Ops& after, diff::Reason reason,
                         const std::vector<diff::Detail>& details, JsonWriter& json);
void write_op(const OpRef& op, JsonWriter& json);
/// "made_of" and "replacements", if the change has any.
void write_recipe_fields(const ir::Module& after, const diff::Change& change, JsonWriter& json);
void write_details(const std::vector<diff::Detail>& details, JsonWriter& json);

/// The keys `index` (or `key`), `number` and `name`.
void write_stage_fields(const Series& series, size_t stage, JsonWriter& json, std::string_view key = "index");

/// The keys `phase`, `description` and `opt_level`.
void write_label_fields(const Stage& stage, JsonWriter& json);
/// The keys `ops`, `changed` and the rest of the figures, or `error`.
void write_row_fields(const PassRow& row, JsonWriter& json);

void write_events(const Series& series, const std::vector<Event>& events, JsonWriter& json);

}  // namespace irscope::series
