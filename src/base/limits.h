#pragma once

#include <cstddef>

namespace irscope {

/// How deep regions, types, attributes or brackets may nest in a file. Code may recurse along this
/// nesting, and never along a graph's edges.
inline constexpr size_t kMaxNesting = 1000;

/// Tensors with up to this many elements are decoded while reading; larger ones stay in the file.
inline constexpr size_t kSmallTensor = 64;

/// How many warnings one graph keeps. The rest are counted.
inline constexpr size_t kMaxWarnings = 100;

}  // namespace irscope
