#pragma once

// From the items of a custom form to what the generic form would say.

#include "formats/mlir/forms.h"
#include "formats/mlir/syntax.h"

namespace irscope::formats::mlir {

/// Fills in `op`, which has its type, results and regions. What it cannot place stays as the attribute
/// `text`.
void interpret_custom(Statement& op, Items items, ir::Builder& builder, Terms& terms);

/// Returns whether every item had a place. In custom_attributes.cc.
bool read_attributes(Statement& op, Items items, const Form& form, ir::Builder& builder);

/// Adds the regions and the terminators that a custom form leaves out. In implied.cc.
void add_implied(Statement& op, ir::Builder& builder);

}  // namespace irscope::formats::mlir
