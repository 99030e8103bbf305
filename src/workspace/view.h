#pragma once

// The one way from stages to a picture, for files and for the viewer.

#include "scene/view.h"
#include "workspace/workspace.h"

namespace irscope::workspace {

struct StageOp {
  size_t stage = 0;
  ir::OpId op;
};

struct View {
  Subject subject;
  Workspace* base_workspace =
      nullptr;  ///< It holds the subject's base, if the stage's own workspace does not.
  /// The comparison of the base and the stage. An interactive view takes it from the workspace instead.
  std::shared_ptr<const Comparison> comparison;
  /// The viewer's pictures have frames with keys, and their outlines are cached. A file's picture has its
  /// figures written into the boxes instead, since nobody can click on them.
  bool is_interactive = false;
  bool has_frame_keys = false;   ///< It gives a file's picture those keys too.
  std::vector<uint32_t> open;    ///< The keys of the frames that the user opened.
  std::vector<uint32_t> closed;  ///< The keys of the frames that the user closed.
  std::vector<uint32_t> shown;   ///< The keys of the instances of like layers that the user stepped to.
  /// In place of an op, the focus may be a value of its stage, or a frame.
  ir::ValueId focus_value;
  uint32_t focus_key = 0;
  StageOp focus;         ///< An op of any stage, to be found in this picture.
  bool reveals = false;  ///< Whether to open the frames around the focus.
  /// Gives the table by which a stage's ops are coloured. It is empty if they are coloured by their kinds.
  std::function<std::shared_ptr<const table::Table>(size_t stage)> colour_table;
  std::string colour_column;
};

struct Drawn {
  std::shared_ptr<const scene::Picture> picture;
  std::array<std::shared_ptr<const Inferred>, 2> sides;  ///< The base, or null, and the stage.
  std::shared_ptr<const Comparison> comparison;          ///< Null unless it is a diff.
  std::vector<std::string> notes;
  std::vector<scene::LegendEntry> legend;
  StageOp focus;                 ///< What the view's focus is in these stages. It may have no op.
  uint32_t focus_shape = kNone;  ///< The shape of the focus, or the one that holds it.
  scene::Revealed revealed;
  bool is_part = false;   ///< It is a cut-out or one function, and not the whole graph.
  size_t part_count = 0;  ///< How many boxes and frames it has, in closed frames too.
  /// Draws it again with keys on its frames, and with other frames open if that is given.
  std::function<Drawn(const std::optional<scene::Expand>& expand)> with_frames;
};

/// The viewer's outline of a subject, from the workspace's cache. Throws Error if a stage cannot be read.
std::shared_ptr<const Outlined> cached_outline(Workspace& workspace, const Subject& subject);

/// Throws Error if a stage cannot be read.
Drawn draw_view(Workspace& workspace, const View& view);

}  // namespace irscope::workspace
