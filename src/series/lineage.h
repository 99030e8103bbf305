#pragma once

// What must be remembered of each stage to follow an op through a series after the stage's graph is freed.

#include <map>

#include "base/record.h"
#include "series/timeline.h"

namespace irscope::series {

struct OpRef {
  uint32_t id = 0;
  std::string name;  ///< May be empty.
  std::string type;  ///< The framework's own. One that starts with `$` is syntax that a reader added.
  IRSCOPE_RECORD(OpRef, id, name, type)
};

/// An edge whose user expects another dtype or layout than its producer gives.
struct Disagreement {
  uint32_t producer = 0;
  uint32_t user = 0;
  bool in_dtype = false;
  bool in_layout = false;
  std::string text;
};

/// A conversion that a stage added to an edge.
struct Insertion {
  uint32_t op = 0;
  uint32_t producer = 0;  ///< The ends of that edge, skipping any other ops that were added to it.
  uint32_t user = 0;
  bool changes_dtype = false;  ///< Otherwise it changes the layout.
};

struct Snapshot {
  size_t stage = 0;
  std::string error;
  std::string damage;
  std::vector<OpRef> ops;             ///< By id.
  std::vector<diff::Change> changes;  ///< Since the previous readable stage, without unchanged ops.
  /// For each op of the previous stage and of this one, the index of its change, or kNone.
  std::array<std::vector<uint32_t>, 2> change_of;
  /// For each unchanged op of those two stages, its id in the other.
  std::array<std::vector<uint32_t>, 2> same_as;
  /// Maps an op of the previous stage to the changes that add copies of it.
  std::multimap<uint32_t, uint32_t> copies;
  /// The ops in each fusion or call of this stage, which stand for it where the other stage lacks it.
  std::map<uint32_t, std::vector<ir::OpId>> wrapped;
  std::vector<Disagreement> disagreements;
  std::vector<Insertion> insertions;
};

Snapshot snapshot_of(const Visit& visit);

}  // namespace irscope::series
