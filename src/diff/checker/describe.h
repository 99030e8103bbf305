#pragma once

// Text for a diff. Two things that differ never get the same text: what is cut short carries a hash of the
// whole.

#include <optional>
#include <unordered_set>

#include "diff/checker/sources.h"

namespace irscope::diff {

std::string value_text(const ir::Attr& attr);

std::string list_text(const std::vector<std::string>& items);

/// Both values, cut so that where they differ is in sight. A null one gives nothing.
std::pair<std::string, std::string> contrast(const ir::Attr* before, const ir::Attr* after);

/// A stored value's elements if they are few, or else a hash of them; nothing if the file does not have them.
std::string contents_text(const ir::Value& value);

/// Whether it is a weight or a constant, as opposed to a name that stands for a function or a symbolic size.
bool is_stored(const ir::Module& module, ir::ValueId value);

class Describer {
 public:
  explicit Describer(const ir::Module& module) : module_(module) {}

  /// "conv1 (Conv)", or with its id if it has no name of its own.
  std::string op(ir::OpId id);
  /// "conv1 (Conv) result 1", "weight w", "constant [1, 2]", "argument 0 of the body of loop (While)".
  std::string source(const Source& source);
  /// The same, with the type and the contents of a stored value.
  std::string source_in_full(const Source& source);
  /// "the graph", "the body of loop (While)", "function f".
  std::string region(ir::RegionId id);
  std::string block(ir::BlockId id);

 private:
  bool is_ambiguous(Str name);

  const ir::Module& module_;
  std::optional<std::unordered_set<Str>> ambiguous_;
};

}  // namespace irscope::diff
