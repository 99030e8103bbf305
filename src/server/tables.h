#pragma once

#include "base/json_writer.h"
#include "server/question.h"

namespace irscope::server {

/// A stretch of a table's sorted rows, and the place of the first that is about `op`, or of the one numbered
/// `row`.
void answer_table(const Question& question, JsonWriter& json);

/// A table's plot.
void answer_plot(const Question& question, JsonWriter& json);

}  // namespace irscope::server
