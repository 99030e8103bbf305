#pragma once

#include <unordered_map>
#include <vector>

#include "ir/module.h"

namespace irscope::formats::onnx {

/// Which value each name means at one point of a walk through nested graphs. A name means its latest
/// definition so far; if the walk has passed none, the first one ahead in the innermost graph that has one.
/// Each call takes constant time, however deep the nesting.
class Names {
 public:
  struct Binding {
    ir::ValueId value;      ///< None if nothing defines the name.
    uint32_t depth = 0;     ///< Of the graph that defines it.
    bool is_ahead = false;  ///< The walk has not reached the definition yet.
  };

  /// Starts a graph that defines about `count` names.
  void open(size_t count);
  /// Ends it, and gives its names back their outer meanings.
  void close();
  uint32_t depth() const { return marks_.size(); }

  /// Announces a definition that lies ahead in the current graph.
  void foresee(Str name, ir::ValueId value);
  /// Passes a definition, and returns what the name meant until now.
  Binding define(Str name, ir::ValueId value);
  Binding find(Str name) const;

 private:
  void bind(Binding& slot, Binding binding);

  std::unordered_map<Str, Binding> bindings_;
  std::vector<std::pair<Binding*, Binding>> hidden_;  ///< What to restore on closing.
  std::vector<size_t> marks_;                         ///< The size of `hidden_` at each opening.
};

}  // namespace irscope::formats::onnx
