#pragma once

#include <span>
#include <string>

#include "ir/builder.h"

namespace irscope::formats::tvm {

/// Whether a parameter is named as inputs are (`input_ids`, `data`, `attention_mask`), and not as a weight
/// of a layer with such a name (`input_layernorm.weight`, `bn_data_gamma`).
bool is_named_like_input(std::string_view name);

/// Makes each of `parameters` an Input or a Weight, which Relay does not tell apart. `inputs` names the
/// inputs; if it is empty they are guessed. Throws Error for a name that no parameter has.
void assign_roles(ir::Builder& builder, std::span<const ir::ValueId> parameters,
                  std::span<const std::string> inputs);

}  // namespace irscope::formats::tvm
