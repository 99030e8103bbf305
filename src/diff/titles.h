#pragma once

// Names a set of ops in a line of the summary, by the ops that matter.

#include <map>

#include "diff/graph.h"

namespace irscope::diff {

/// A number of ops for each title.
using Tally = std::map<std::string, size_t>;

std::string title_in(const Graph& graph, ir::OpId id);

/// Returns "attention", "layer norm", "GELU" or the like if the ops have that well-known shape, or else "".
std::string_view shape_name(const Graph& graph, std::span<const ir::OpId> ops);

/// Formats all of a tally, with the most frequent first: "12 Reshape + 2 Cast + Slice".
std::string tally_text(const Tally& tally);

/// One side of several like changes.
class OpList {
 public:
  /// With `in_full`, ops are called by their types, dialect and all.
  OpList(const Graph& graph, std::span<const ir::OpId> ops, bool in_full);

  /// Like changes have one key. It covers only the ops that matter most, since the reshapes, casts and
  /// constants around one fusion vary from layer to layer.
  std::string key() const;
  /// Takes in the ops of a like change.
  void merge(const OpList& other);
  /// Names the ops that matter most, and in a short list the others that every change has. The ops of all the
  /// changes that it does not name are added to `unnamed`.
  std::string text(Tally& unnamed) const;

 private:
  /// How much an op matters, the most first.
  enum class Weight : uint8_t { Product, Function, Arithmetic, Movement, Cast, Static, Stored, Body };
  struct Item {
    std::string title;
    Weight weight;
  };

  static Weight weight_of(const Graph& graph, uint32_t node);
  std::vector<Item> items_to_name() const;

  std::vector<Item> items_;      // Those of the first change, in its order.
  Weight least_ = Weight::Body;  // The key covers the ops up to this weight.
  std::string_view shape_;
  size_t changes_ = 1;
  Tally common_;
  Tally total_;
};

}  // namespace irscope::diff
