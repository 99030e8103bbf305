#pragma once

// What an op really reads. Unlike the matchers' graph, this looks only through what cannot alter a value.

#include <string>
#include <vector>

#include "ir/module.h"

namespace irscope::diff {

/// A value, or an element of a value that is a tuple.
struct Source {
  ir::ValueId value;    ///< None for an empty slot, and for a tuple of nothing.
  std::string element;  ///< ".1.0" for element 0 of element 1.

  auto operator<=>(const Source&) const = default;
};

/// One source in its place among an op's operands, or among what a block yields.
struct Read {
  Source source;
  uint32_t slot = 0;
  std::string part;  ///< Its place within the slot, if the slot holds a tuple: ".1.0".
};

/// Whether the op only wraps its region, as a fusion does. The matchers leave such ops out.
bool is_wrapper(const ir::Op& op);

/// Looks through tuples, and through the border of a call's own body, which hands a value on as it is. The
/// arguments of a loop, a branch, a scalar body or a shared function are sources themselves.
class SourceFinder {
 public:
  explicit SourceFinder(const ir::Module& module) : module_(module) {}

  /// Appends what the value stands for. An empty slot appends nothing.
  void add_reads(ir::ValueId value, uint32_t slot, std::vector<Read>& reads) const;
  /// Replaces `reads` with those of the op's operands.
  void find_reads(const ir::Op& op, std::vector<Read>& reads) const;
  std::vector<Read> reads_of(const ir::Op& op) const;
  std::vector<Read> reads_of(std::span<const ir::ValueId> yields) const;

  /// Whether the value is looked through, and so is never a source.
  bool is_transparent(ir::ValueId value) const;

 private:
  const ir::Module& module_;
};

/// By position. Some formats have ops in place of arguments; their results count, and a gap is none.
std::vector<ir::ValueId> arguments_of(const ir::Module& module, ir::BlockId block);

}  // namespace irscope::diff
