#pragma once

// Two texts side by side, aligned by the matching of their ops. Whether a line has changed is what the diff
// says of its op, so renumbered values and reordered ops are no change.

#include "diff/diff.h"
#include "workspace/listing.h"

namespace irscope::workspace {

struct AlignedRow {
  enum class Kind : uint8_t {
    Context,  ///< It belongs to no op, so the diff says nothing of it.
    Same,
    Changed,
    Removed,
    Added
  };

  std::array<uint32_t, 2> lines = {kNone, kNone};  ///< In the earlier and the later text.
  Kind kind = Kind::Context;
  std::string note;  ///< What changed in the op, on its first changed row.
};

struct Aligned {
  std::array<std::shared_ptr<const Listing>, 2> sides;
  /// Each line of both texts is in one row. They are in the order of the later text.
  std::vector<AlignedRow> rows;
};

Aligned align(std::array<std::shared_ptr<const Listing>, 2> sides, const diff::Diff& diff);

}  // namespace irscope::workspace
