#pragma once

// Module paths, such as `layers.0.fc`: where FX's text has them, and the scopes that follow from them.

#include "formats/format.h"
#include "formats/torch/program.h"
#include "ir/builder.h"

namespace irscope::formats::torch {

/// Names the main graph's arguments, which stand for the root's placeholders, and tells inputs from weights.
void assign_roles(const Program& program, const ReadOptions& options, ir::Builder& builder);

/// A recording's comments list the calls that lead to a node's line: `callers: |net.py:20|main.py:7|`.
inline constexpr std::string_view kCallersKey = "callers: |";

/// The scope in a comment that has `nn_module_stack`; nothing in any other.
std::optional<std::string> scope_in_comment(std::string_view comment);

/// Guesses the scopes in a block whose text has no `nn_module_stack`. An op is in the module that it calls or
/// whose weight it takes. Any other op is in the innermost module that contains the nearest such ops before
/// and after it.
void derive_scopes(ir::Builder& builder, ir::BlockId block);

}  // namespace irscope::formats::torch
