#pragma once

// Picks for each op the one line of the model's source that stands for it in a table.

#include <map>

#include "ops/inference.h"
#include "table/table.h"

namespace irscope::analysis {

/// Lines of the source, each with its share of something. The shares add up to 1, and the largest is first.
using LineShares = std::vector<std::pair<std::string, double>>;

class SourceLines {
 public:
  explicit SourceLines(const ir::Module& module);

  bool empty() const { return lines_.empty(); }
  /// Returns "file:line" with the file's whole path, or empty text. It is the innermost line in the user's
  /// own files, unless nearly all ops come from that line, as from one that calls a library's model.
  const std::string& of(ir::OpId op) const;
  /// Shortens a line's path to as much of its end as tells the graph's files apart.
  std::string brief(std::string_view line) const;

  /// Shares out ops and their bodies among their lines, by their arithmetic. An op that has no line, such as
  /// a copy that the compiler added, takes that of the nearest op that it serves.
  LineShares shares_of(std::span<const ir::OpId> ops, const ops::Inference& inference) const;

 private:
  const std::string& of_neighbour(ir::OpId op) const;

  const ir::Module& module_;
  std::vector<std::string> lines_;  // By op. It is empty if no op has a line.
  std::map<std::string, std::string, std::less<>> brief_paths_;
};

/// Adds the column "source", if the op of any row has a line.
void add_source_column(table::Table& table, const ir::Module& module);

}  // namespace irscope::analysis
