#pragma once

// The viewer's questions and their answers, with no HTTP in them. docs/viewer.md lists them.

#include "base/output.h"
#include "server/question.h"
#include "workspace/watcher.h"

namespace irscope::server {

/// Writes the answer and returns its media type; or nothing if there is no such route. Throws BadRequest, or
/// Error for trouble with a file or a query.
std::optional<std::string_view> answer(std::string_view route, const Question::Parameters& parameters,
                                       workspace::Watcher& watcher, Output& out);

}  // namespace irscope::server
