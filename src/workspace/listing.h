#pragma once

// A text that is linked with a graph, line by line: a stage's dump, a kernel's code or the model's source.

#include "ir/module.h"
#include "series/stage.h"

namespace irscope::workspace {

class Listing {
 public:
  /// The text is a range of the source. Its lines keep the numbers that they have there.
  Listing(std::string name, std::shared_ptr<const Source> source, size_t begin = 0, size_t end = SIZE_MAX);

  size_t size() const { return starts_.size() - 1; }
  /// Without its line break.
  std::string_view line(size_t index) const;
  /// Returns kNone if the offset, which is one of the source, is outside the text.
  uint32_t line_at(size_t offset) const;

  std::string title;
  size_t first_number = 1;
  std::vector<uint32_t> op_of_line;  ///< The op that each line belongs to, or kNone.
  std::vector<uint32_t> line_of_op;  ///< The first line of each op, or kNone. It may be empty.

 private:
  std::shared_ptr<const Source> source_;
  std::string_view bytes_;
  std::vector<size_t> starts_;  // With the end of the text last.
};

/// Lists the stage's own text. A binary file, or one with many ops to a line, is listed as irscope read it.
Listing list_dump(const ir::Module& module, const series::Stage& stage);

/// Lists the code of the kernel that the op runs or is in. Throws Error if there is none.
Listing list_kernel(const ir::Module& module, ir::OpId op);

/// Lists the file of the model that made the op, if that is in `folder`, or else the lines of it that the
/// dump quotes. Throws Error if there is neither.
Listing list_model(const ir::Module& module, ir::OpId op, const std::string& folder);

}  // namespace irscope::workspace
