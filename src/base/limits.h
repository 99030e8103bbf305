#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace irscope {

/// How deep regions, types, attributes or brackets may nest in a file. Code may recurse along this
/// nesting, and never along a graph's edges.
inline constexpr size_t kMaxNesting = 1000;

inline constexpr size_t kMaxRank = 256;

/// A limit that the user can change with an environment variable.
struct Limit {
  const char* variable;
  uint64_t default_value;

  /// Throws Error if the variable is not a whole number.
  uint64_t value() const;
  /// Returns a phrase such as "more than 1,000 ops, which is the limit; IRSCOPE_MAX_OPS sets another".
  std::string excess(std::string_view unit) const;
};

/// How many ops one graph may have.
inline constexpr Limit kMaxOps = {"IRSCOPE_MAX_OPS", 20'000'000};
/// The bytes that one archive or compressed file may unpack to.
inline constexpr Limit kMaxUnpacked = {"IRSCOPE_MAX_UNPACKED", uint64_t{64} << 30};

/// Tensors with up to this many elements are decoded while reading; larger ones stay in the file.
inline constexpr size_t kSmallTensor = 64;

/// How many warnings one graph keeps. The rest are counted.
inline constexpr size_t kMaxWarnings = 100;

}  // namespace irscope
