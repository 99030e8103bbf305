#include "workspace/view.h"

#include <algorithm>

#include "base/parallel.h"
#include "scene/view.h"
#include "workspace/overlay.h"

namespace irscope::workspace {
namespace {

size_t stage_of(const Subject& subject, diff::Side side) { return side == 0 ? *subject.base : subject.stage; }

/// In a merged diff, an op that is gone is found on the earlier side.
uint32_t find_focus(Workspace& workspace, const View& view, const Outlined& outlined, StageOp& found) {
  const bool is_of_base = view.subject.base == view.focus.stage;
  for (diff::Side side : {is_of_base ? 0 : 1, is_of_base ? 1 : 0}) {
    if (!outlined.sides[side]) continue;
    const size_t stage = stage_of(view.subject, side);
    const ir::OpId op = workspace.follow(view.focus.stage, view.focus.op, stage);
    if (!op) continue;
    found = {stage, op};
    const uint32_t part = scene::part_showing(outlined.outline, outlined.sides[side]->module, op);
    if (part != kNone) return part;
  }
  return kNone;
}

void add_overlay(Workspace& workspace, const View& view, const Outlined& outlined, scene::Outline& outline) {
  const diff::Side side = outlined.sides[1] ? 1 : 0;
  const std::shared_ptr<const table::Table> table =
      workspace.table(stage_of(view.subject, side), *view.colour_table);
  const size_t column = table->column(view.colour_column);
  outline.notes.push_back((column < table->columns.size() ? "coloured by " : "nothing here has a ") +
                          view.colour_column);
  const bool has_neighbour = view.subject.base && view.subject.side != Subject::Side::Merged;
  const auto beside =
      has_neighbour ? workspace.table(stage_of(view.subject, 1 - side), *view.colour_table) : nullptr;
  if (column < table->columns.size())
    colour_by(outline, outlined.sides[side]->module, *table, column, beside.get());
}

}  // namespace

Drawn draw_view(Workspace& workspace, const View& view) {
  std::shared_ptr<const Outlined> outlined;
  std::array<std::shared_ptr<const Inferred>, 2> shapes;
  parallel_for(view.subject.base ? 3 : 2, [&](size_t job) {
    job == 0 ? void(outlined = workspace.outline(view.subject))
             : void(shapes[2 - job] = workspace.shapes(stage_of(view.subject, 2 - job)));
  });
  scene::Outline outline = outlined->outline;
  for (diff::Side side : {0, 1}) {
    if (outlined->sides[side])
      scene::show_types(outline, outlined->sides[side]->module, shapes[side]->inference.types);
  }
  scene::set_frames(outline, view.open, view.closed);
  Drawn drawn;
  const uint32_t part = view.focus.op ? find_focus(workspace, view, *outlined, drawn.focus) : kNone;
  if (part != kNone && view.reveals) drawn.opened = scene::reveal(outline, part);
  if (view.colour_table != nullptr) add_overlay(workspace, view, *outlined, outline);
  scene::sum_up_closed_frames(outline);
  drawn.picture = scene::compose(outline, view.options);
  if (part != kNone) drawn.focus_shape = scene::shape_showing(outline, drawn.picture, part);
  drawn.notes = std::move(outline.notes);
  drawn.legend = std::move(outline.legend);
  return drawn;
}

}  // namespace irscope::workspace
