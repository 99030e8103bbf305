#pragma once

// Decides what counts as weights when a module is saved without them, and takes them out of its text.

#include "ir/module.h"

namespace irscope::ir {

/// Whether the tensor's elements could be something that was learned. Those that are left are what shapes and
/// costs depend on: a few integers, a scalar, the scales of a resize.
bool could_be_weights(const Tensor& tensor);
/// The same for an attribute that is bulky, or that lists or spells out many real numbers. It is false for a
/// tensor.
bool could_be_weights(const Attr& attr);

/// What a saved module keeps of its source.
struct KeptText {
  /// The lines of the ops and nothing else, each at its old line number. For a binary file it is one byte
  /// that no text has.
  std::string text;
  std::vector<size_t> offsets;  ///< Where each op is written in it, by id.
};

/// An ellipsis stands for whatever could be weights. Text that belongs to no op is left out, since a format
/// may keep weights there that the graph does not use.
KeptText text_without_weights(const Module& module);

}  // namespace irscope::ir
