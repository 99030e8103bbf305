#pragma once

// Finds a block of ops again elsewhere in its graph.

#include "diff/graph.h"

namespace irscope::diff {

/// One place where the ops of a template are found.
struct Occurrence {
  std::vector<uint32_t> nodes;  ///< For each op of the template, its counterpart or kNone.
  std::vector<uint32_t>
      extras;  ///< The ops that stand between two counterparts, and that the template lacks.

  bool holds(uint32_t node) const;
};

class BlockTemplate {
 public:
  /// Only the ops that work on the model's data count, and no casts, since those vary from block to block.
  BlockTemplate(const Graph& graph, std::span<const ir::OpId> ops);

  const std::vector<uint32_t>& nodes() const { return nodes_; }

  /// Takes `start` as the counterpart of the op at `index`, and follows the template's edges from there.
  Occurrence find_from(size_t index, uint32_t start) const;

 private:
  struct Link {
    size_t producer;
    size_t user;
    uint32_t position;
  };

  void follow(const Link& link, bool upwards, Occurrence& found) const;

  const Graph& graph_;
  std::vector<uint32_t> nodes_;
  std::vector<Link> links_;
};

}  // namespace irscope::diff
