#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/diff_report.h"
#include "scene/view.h"

namespace irscope::cli {
namespace {

struct Pick {
  series::Series series;
  size_t stage;
};

/// With one path: the stage asked for, and the one before it in the main line.
std::vector<Pick> stages_to_compare(const Request& request, Console& console) {
  std::vector<Pick> picks;
  for (const std::string& path : request.paths) {
    series::Series series = open_series({path}, request, console);
    const size_t stage = one_stage(series, request, console);
    picks.push_back({std::move(series), stage});
  }
  if (picks.size() == 2) return picks;
  const std::vector<size_t> line = picks[0].series.main_line();
  const auto later = std::ranges::lower_bound(line, picks[0].stage);
  if (later == line.begin()) {
    throw Error(fmt::format("{}: there is no stage before {}; give a later --stage, or two paths",
                            request.paths[0], picks[0].series.describe(picks[0].stage)));
  }
  picks.insert(picks.begin(), {picks[0].series, *std::prev(later)});
  return picks;
}

std::string title_of_side(const std::vector<Pick>& picks, size_t side) {
  const Pick& pick = picks[side];
  if (pick.series.stages().size() > 1) return pick.series.describe(pick.stage);
  const std::string title = title_of_stage(pick.series, pick.stage);
  const bool is_ambiguous = title == title_of_stage(picks[1 - side].series, picks[1 - side].stage);
  return is_ambiguous ? pick.series.stages()[pick.stage].path : title;
}

}  // namespace

int run_diff(const Request& request, Console& console) {
  const std::vector<Pick> picks = stages_to_compare(request, console);
  const bool draws = !request.picture.output.empty();
  for (const Pick& pick : picks) {
    if (draws) check_output(request.picture, pick.series);
  }
  std::array<std::optional<DiffSide>, 2> sides;
  std::array<std::optional<diff::Graph>, 2> graphs;
  parallel_for(2, [&](size_t side) {
    sides[side].emplace(DiffSide{title_of_side(picks, side), picks[side].series.read(picks[side].stage)});
    graphs[side].emplace(sides[side]->module).features();
  });
  const DiffSide& before = *sides[0];
  const DiffSide& after = *sides[1];
  warn_about(before.module, console);
  warn_about(after.module, console);
  const diff::Diff changes = diff::compare(*graphs[0], *graphs[1], request.settings.diff);
  report_diff(before, after, changes, request, console);
  if (draws) {
    scene::Options options = picture_options(request.picture);
    options.title = before.title + " → " + after.title;
    std::array<ops::Inference, 2> shapes;
    parallel_for(2, [&](size_t side) {
      shapes[side] = ops::infer(sides[side]->module, {.shapes = request.settings.shapes});
    });
    options.annotate = [&](scene::Outline& outline) {
      for (size_t side : {0, 1}) scene::show_types(outline, sides[side]->module, shapes[side].types);
    };
    save_picture(scene::draw_diff(before.module, after.module, changes, request.context, options),
                 {&after.module, &before.module, &changes, request.settings.shapes}, request.picture,
                 console);
  }
  if (changes.verdict() == diff::Verdict::CannotTell) return 2;
  return changes.is_empty() || request.only_draws ? 0 : 1;
}

}  // namespace irscope::cli
