#pragma once

#include "questions/context.h"

namespace irscope::questions {

/// Writes one page that holds the viewer and every stage of the compilation, with the context's settings, and
/// with its profiles and runs.
void save_report(const Input& source, const std::string& stage, bool with_weights, Context& context);

}  // namespace irscope::questions
