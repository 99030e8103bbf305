#pragma once

// The viewer's routes, with no HTTP in them. docs/viewer.md lists them.

#include "routes/parameters.h"

namespace irscope::routes {

/// Writes the answer and returns its media type, or nothing if there is no such route. Throws BadRequest, or
/// Error for a fault in a file or a query.
std::optional<std::string_view> answer(std::string_view route, const Parameters::Map& parameters,
                                       workspace::Watcher& watcher, Output& out);

/// Adds the records that the viewer reads to the schema, and gives the type of each route's answer.
Dict<std::string> describe_routes(Schema& schema);

}  // namespace irscope::routes
