#pragma once

#include "ir/dialect.h"

namespace irscope::formats::xla {

/// HLO declares every shape, so only the ops whose work or receptive field matters have a rule.
ops::Rule rule_of(std::string_view type, ir::OpKind kind);

/// The rule for the turns of a `while`.
void count_turns(ops::Node& node);

}  // namespace irscope::formats::xla
