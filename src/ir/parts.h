#pragma once

// Makes a module of a part of another.

#include "ir/module.h"

namespace irscope::ir {

/// Extracts a module whose main graph is the named function, with only what that function calls and uses. The
/// name may also be that of a call's body or of the main graph. If nothing has the name, throws an Error that
/// lists the names.
Module function_alone(Module module, std::string_view name);

struct Part {
  Module module;
  std::vector<OpId> originals;  ///< For each of its ops, the id that the op has in the whole.
};

/// Extracts some ops of one block, with their bodies. What they read from elsewhere becomes inputs, and what
/// others read of them becomes outputs. Weights keep their types and lose their contents. An op without a
/// name is named after its id in the whole.
Part ops_alone(const std::shared_ptr<const Module>& whole, std::span<const OpId> ops);

}  // namespace irscope::ir
