#include "workspace/view.h"

#include <algorithm>

#include "base/parallel.h"
#include "scene/merge.h"
#include "scene/view.h"
#include "workspace/overlay.h"

namespace irscope::workspace {
namespace {

size_t stage_of(const Subject& subject, diff::Side side) { return side == 0 ? *subject.base : subject.stage; }

/// `comparison` is null unless the subject has a base.
Outlined make_outline(Workspace& workspace, const Subject& subject, const Comparison* comparison) {
  const scene::Options& options = subject.options;
  Outlined made;
  std::shared_ptr<const Inferred> inferred;
  const auto types_of = [&](size_t stage) {
    return [&, stage] {
      return std::span<const ir::Type* const>((inferred = workspace.shapes(stage))->inference.types);
    };
  };
  if (comparison == nullptr) {
    made.sides[1] = workspace.stage(subject.stage);
    made.outline = scene::outline_graph(made.sides[1]->module, options, {}, types_of(subject.stage));
  } else if (subject.side == Subject::Side::Merged) {
    made.sides = comparison->sides;
    const size_t context = options.expand.mode == scene::Expand::Mode::Depth ? 0 : subject.context;
    made.outline = scene::outline_diff(made.sides[0]->module, made.sides[1]->module, comparison->diff,
                                       context, options.group);
    if (options.expand.mode == scene::Expand::Mode::All) {
      for (scene::Part& part : made.outline.parts) part.is_open = true;
    }
  } else {
    const diff::Side side = subject.side == Subject::Side::Before ? 0 : 1;
    made.sides[side] = comparison->sides[side];
    made.outline = scene::outline_graph(
        made.sides[side]->module, options,
        [&](scene::Outline& outline) { scene::mark_side(outline, comparison->diff, side); },
        types_of(stage_of(subject, side)));
  }
  return made;
}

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

/// Returns the part that stands for the focus, or kNone. A value is found at its producer, or in a row.
uint32_t part_of_focus(Workspace& workspace, const View& view, const Outlined& outlined, StageOp& found) {
  const scene::Outline& outline = outlined.outline;
  if (view.focus.op) return find_focus(workspace, view, outlined, found);
  if (view.focus_key != 0) {
    const auto frame = std::ranges::find(outline.parts, view.focus_key, &scene::Part::key);
    if (frame != outline.parts.end()) return frame - outline.parts.begin();
  }
  const diff::Side side = view.focus.stage == view.subject.stage ? 1 : 0;
  if (!view.focus_value || !outlined.sides[side] || (side == 0 && view.subject.base != view.focus.stage))
    return kNone;
  const ir::Module& module = outlined.sides[side]->module;
  const auto wire = std::ranges::find(outline.wires, &module[view.focus_value], &scene::Wire::value);
  if (wire == outline.wires.end()) return kNone;
  if (outline.parts[wire->from].is_shown()) return wire->from;
  const ir::Op* user = outline.parts[wire->to].op;
  return user != nullptr && outline.parts[wire->to].module == &module
             ? scene::part_showing(outline, module, module.id(*user))
             : wire->to;
}

void add_overlay(const View& view, Outlined& outlined) {
  const diff::Side side = outlined.sides[1] ? 1 : 0;
  const ir::Module& module = outlined.sides[side]->module;
  const std::shared_ptr<const table::Table> table = view.colour_table(stage_of(view.subject, side));
  const size_t column = table->column(view.colour_column);
  const bool has_column = column < table->columns.size();
  outlined.outline.notes.push_back((has_column ? "coloured by " : "nothing here has a ") +
                                   view.colour_column);
  if (!has_column) return;
  const bool has_neighbour = view.subject.base && view.subject.side != Subject::Side::Merged;
  const auto beside = has_neighbour ? view.colour_table(stage_of(view.subject, 1 - side)) : nullptr;
  colour_by(outlined.outline, module, *table, column, beside.get(), !view.is_interactive);
}

}  // namespace

std::shared_ptr<const Outlined> cached_outline(Workspace& workspace, const Subject& subject) {
  // These options matter only when the outline is laid out.
  Subject key = subject;
  key.options.edge_labels = {};
  key.options.direction = {};
  return workspace.outlines.get(key, [&] {
    const auto comparison = subject.base ? workspace.compare(*subject.base, subject.stage) : nullptr;
    auto made = std::make_shared<Outlined>(make_outline(workspace, subject, comparison.get()));
    scene::name_frames(made->outline);
    return made;
  });
}

Drawn draw_view(Workspace& workspace, const View& view) {
  const Subject& subject = view.subject;
  Workspace& earlier = view.base_workspace != nullptr ? *view.base_workspace : workspace;
  Drawn drawn = {.comparison = view.comparison};
  Outlined outlined;
  const auto find_outline = [&] {
    outlined = view.is_interactive ? *cached_outline(workspace, subject)
                                   : make_outline(workspace, subject, view.comparison.get());
  };
  const auto infer = [&](diff::Side side, Workspace& holder) {
    if (!view.comparison || !view.comparison->whole) return holder.shapes(stage_of(subject, side));
    const std::shared_ptr<const OpenStage>& part = view.comparison->sides[side];
    return std::make_shared<const Inferred>(Inferred{part, ops::infer(part->module)});
  };
  const auto infer_stage = [&] { drawn.sides[1] = infer(1, workspace); };
  const auto infer_base = [&] { drawn.sides[0] = infer(0, earlier); };
  const std::array<std::function<void()>, 3> tasks = {find_outline, infer_stage, infer_base};
  parallel_for(subject.base ? 3 : 2, [&](size_t task) { tasks[task](); });

  scene::Outline& outline = outlined.outline;
  for (diff::Side side : {0, 1}) {
    if (outlined.sides[side])
      scene::show_types(outline, outlined.sides[side]->module, drawn.sides[side]->inference.types);
  }
  if (view.has_frame_keys) scene::name_frames(outline);
  if (view.is_interactive) {
    scene::set_frames(outline, view.open, view.closed);
    scene::show_instances(outline, view.shown);
  }
  const uint32_t part = part_of_focus(workspace, view, outlined, drawn.focus);
  if (part != kNone && view.reveals) scene::reveal(outline, part, drawn.revealed);
  if (view.colour_table) add_overlay(view, outlined);
  if (view.colour_table || view.is_interactive) scene::sum_up_closed_frames(outline);
  scene::fold_likes(outline);
  drawn.picture = std::make_shared<const scene::Picture>(scene::compose(outline, subject.options));
  if (part != kNone)
    drawn.focus_shape = scene::shape_showing(outline, *drawn.picture, scene::shown_twin(outline, part));
  drawn.is_part = subject.options.function || subject.options.cutout != scene::Cutout();
  drawn.part_count = outline.parts.size();
  drawn.with_frames = [&workspace, view](const std::optional<scene::Expand>& expand) {
    View other = view;
    other.has_frame_keys = true;
    other.subject.options.expand = expand.value_or(view.subject.options.expand);
    return draw_view(workspace, other);
  };
  drawn.notes = std::move(outline.notes);
  drawn.legend = std::move(outline.legend);
  return drawn;
}

}  // namespace irscope::workspace
