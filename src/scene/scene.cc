#include "scene/scene.h"

#include <algorithm>

#include "base/text.h"
#include "scene/merge.h"

namespace irscope::scene {
namespace {

/// In a picture this small there is room to show every op.
constexpr size_t kFewBoxes = 40;
constexpr size_t kPatternsInCaption = 6;

/// Why a partial module is so, without the folder that it was read from.
std::string first_error_of(const ir::Module& module) {
  const std::string& first = module.warnings()[0];
  const std::string& path = module.source().path();
  return first.starts_with(path) ? first.substr(path.rfind('/') + 1) : first;
}

}  // namespace

Outline outline_graph(const ir::Module& module, const Options& options,
                      const std::function<void(Outline&)>& prepare, const TypeSource& types) {
  Outline outline = unfold(module, options.function);
  fold_constants(outline);
  outline.attrs = options.attrs;
  if (prepare) prepare(outline);
  if (!options.cutout.is_whole()) cut_out(outline, options.cutout);
  if (options.by_stream) {
    group_streams(outline);
  } else if (options.group) {
    const Expand::Mode mode = options.expand.mode;
    if (mode != Expand::Mode::All && outline.box_count() > kFewBoxes) {
      gather_ends(outline);
      fold_chains(outline);
      mark_quantised(outline);
    }
    const size_t boxes = outline.box_count();
    if (boxes > kFewBoxes) group_phases(outline);
    group_scopes(outline);
    group_repeats(outline);
    if (boxes > kFewBoxes && (mode == Expand::Mode::Auto || mode == Expand::Mode::Depth))
      find_likes(outline, types);
  }
  if (!options.by_stream) open_frames(outline, options.expand);

  const size_t ops = std::ranges::count(module.ops(), false, &ir::Op::is_syntax);
  outline.notes.insert(outline.notes.begin(), counted(ops, "op"));
  outline.notes = {join(outline.notes, " · ")};
  if (module.is_partial()) outline.errors.push_back(first_error_of(module));
  return outline;
}

Outline outline_diff(const ir::Module& before, const ir::Module& after, const diff::Diff& diff,
                     size_t context, bool group) {
  Outline outline = merge(before, after, diff, group);
  if (group && outline.box_count() > kFewBoxes) gather_ends(outline);
  fold_unchanged(outline, context,
                 group ? repeated_changes(outline, diff) : std::vector<bool>(outline.parts.size()));

  outline.notes = {"+ added · − removed · ~ changed"};
  if (std::string verdict = diff::verdict_text(diff.verdict(), diff.unseen); diff.is_empty()) {
    verdict[0] = static_cast<char>(std::toupper(verdict[0]));
    outline.notes = {verdict};
  } else if (!verdict.empty()) {
    outline.notes[0] += " · " + verdict;
  }
  for (size_t i = 0; i < std::min(diff.patterns.size(), kPatternsInCaption); ++i)
    outline.notes.push_back(diff.patterns[i].line());
  if (diff.patterns.size() > kPatternsInCaption)
    outline.notes.push_back("and " + counted(diff.patterns.size() - kPatternsInCaption, "more pattern"));
  for (const ir::Module* module : {&before, &after}) {
    if (module->is_partial()) outline.errors.push_back(first_error_of(*module));
  }
  return outline;
}

Picture draw_graph(const ir::Module& module, const Options& options) {
  Outline outline = outline_graph(module, options);
  fold_likes(outline);
  return compose(outline, options);
}

Picture draw_diff(const ir::Module& before, const ir::Module& after, const diff::Diff& diff, size_t context,
                  const Options& options) {
  return compose(outline_diff(before, after, diff, context, options.group), options);
}

}  // namespace irscope::scene
