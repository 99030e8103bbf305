#pragma once

#include <string>

#include "scene/outline.h"

namespace irscope::scene {

/// How a folded operand reads inside its user: `linear_0.w_0` and `20×20`, or `axis = 1`.
struct RowText {
  std::string text;
  std::string shape;
  bool is_named = false;  ///< Whether the text says which operand this is.
  std::string full;       ///< The text with the name that it leaves out, if it leaves one out.
};

/// Describes a wire from a folded part. `wires_into` is the outline's.
RowText row_text(const Outline& outline, const Buckets<>& wires_into, const Wire& wire);

/// Describes a weight or a constant.
RowText stored_text(const ir::Value& value, const ir::Type* type);

}  // namespace irscope::scene
