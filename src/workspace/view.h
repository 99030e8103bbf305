#pragma once

#include "workspace/workspace.h"

namespace irscope::workspace {

struct StageOp {
  size_t stage = 0;
  ir::OpId op;
};

/// One picture that the viewer asks for.
struct View {
  Subject subject;
  std::vector<uint32_t> open;  ///< The keys of frames that the user opened,
  std::vector<uint32_t> closed;
  StageOp focus;         ///< An op of any stage, to be found in this picture.
  bool reveals = false;  ///< Whether to open the frames around it.
  const TableKind* colour_table = nullptr;
  std::string colour_column;
  scene::Options options;  ///< For composing: labels, direction and caption.
};

struct Drawn {
  scene::Picture picture;
  std::vector<std::string> notes;
  std::vector<scene::LegendEntry> legend;
  StageOp focus;                 ///< What the view's focus is in these stages; no op if it is nothing.
  uint32_t focus_shape = kNone;  ///< Its shape, or the one that holds it.
  std::vector<uint32_t> opened;  ///< The keys of the frames that were opened to reveal it.
};

/// Throws Error if a stage cannot be read.
Drawn draw_view(Workspace& workspace, const View& view);

}  // namespace irscope::workspace
