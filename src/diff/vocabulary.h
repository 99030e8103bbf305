#pragma once

// Names for operations that are the same in every framework, however each spells them.

#include <string>

#include "ir/module.h"

namespace irscope::diff {

/// Returns the name in lower case and without punctuation, so that `hard_swish`, `HardSwish` and the in-place
/// `hardswish_` are one word.
std::string word_of(std::string_view name);

/// Returns the word for what the op does, without its dialect.
std::string word_of(const ir::Module& module, const ir::Op& op);

enum class Operation : uint8_t {
  Other,
  Add,
  Subtract,
  Multiply,
  Divide,
  Negate,
  Power,
  Root,  ///< The square root, or its reciprocal.
  Exp,
  Erf,
  Tanh,
  Sigmoid,
  Softmax,
  Activation,  ///< Any other activation function.
};

Operation operation_of(std::string_view word);
Operation operation_of(const ir::Module& module, const ir::Op& op);

/// Returns whether one of the op's attributes has `word` as its value, as in `activation="Relu"`.
bool spells(const ir::Op& op, std::string_view word);

/// Returns whether the op's type or an attribute says that it ends in an activation function.
bool spells_activation(const ir::Module& module, const ir::Op& op);

/// Returns whether the op is an identity, or a dropout, which is one once a model is compiled for inference.
bool passes_through(const ir::Module& module, const ir::Op& op);

/// Returns whether ops of this kind do arithmetic, as opposed to holding, moving or converting data.
bool is_compute(ir::OpKind kind);

}  // namespace irscope::diff
