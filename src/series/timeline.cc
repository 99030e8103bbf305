#include "series/timeline.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/parallel.h"

namespace irscope::series {
namespace {

/// Memory grows with the threads, and the disk is the limit well before this.
constexpr size_t kMaxRuns = 8;

struct LoadedStage {
  LoadedStage(const Series& series, size_t index) : stage(index), module(series.read(index)), graph(module) {}

  size_t stage;
  ir::Module module;
  diff::Graph graph;
  std::optional<diff::Diff> with_itself;  ///< Once a later stage has repeated it.
};

std::unique_ptr<LoadedStage> try_to_load(const Series& series, size_t stage, std::string& error) {
  try {
    return std::make_unique<LoadedStage>(series, stage);
  } catch (const Error& failure) {
    error = failure.what();
    return nullptr;
  }
}

/// Visits a stage, and leaves it in `previous` if it could be read. A warning names a place in its own stage,
/// so only a stage without any stands in for its repeats.
void visit_stage(const Series& series, const diff::Options& options, Visit it,
                 std::unique_ptr<LoadedStage>& previous, const std::function<void(const Visit&)>& visit) {
  if (previous && previous->module.warnings().empty() && series.has_same_text(previous->stage, it.stage)) {
    if (!previous->with_itself) previous->with_itself = diff::unchanged(previous->graph, options);
    it.graph = it.previous = &previous->graph;
    it.diff = &*previous->with_itself;
    visit(it);
    return;
  }
  std::unique_ptr<LoadedStage> current = try_to_load(series, it.stage, it.error);
  diff::Diff changes;
  if (current) it.graph = &current->graph;
  if (current && previous) {
    changes = diff::compare(previous->graph, current->graph, options);
    it.previous = &previous->graph;
    it.diff = &changes;
  }
  visit(it);
  if (current) previous = std::move(current);
}

}  // namespace

void walk_stages(const Series& series, const diff::Options& options, const Progress& progress,
                 const std::function<void(const Visit&)>& visit, size_t skipped) {
  const std::vector<size_t> line = series.main_line();
  const size_t count = line.size() - skipped;
  const size_t runs = std::clamp<size_t>(count / 3, 1, std::min(core_count(), kMaxRuns));
  std::mutex counting;
  size_t done = skipped;
  parallel_for(runs, [&](size_t run) {
    const size_t begin = skipped + count * run / runs;
    std::unique_ptr<LoadedStage> previous;
    std::string told_by_its_own_run;
    for (size_t turn = begin; turn-- > 0 && !previous;)
      previous = try_to_load(series, line[turn], told_by_its_own_run);
    for (size_t turn = begin; turn < skipped + count * (run + 1) / runs; ++turn) {
      visit_stage(series, options, {turn, line[turn]}, previous, visit);
      const std::lock_guard lock(counting);
      if (progress) progress(++done, line.size());
    }
  });
}

PassRow row_of(const Visit& visit) {
  PassRow row = {visit.stage, visit.error};
  if (visit.graph == nullptr) return row;
  const ir::Module& module = visit.graph->module();
  row.ops = std::ranges::count(module.ops(), false, &ir::Op::is_syntax);
  if (module.is_partial()) row.loss = module.warnings()[0];
  row.is_first = visit.diff == nullptr;
  if (row.is_first) return row;
  for (const diff::Change& change : visit.diff->changes) {
    if (change.kind == diff::Kind::Added) {
      row.added += change.after.size();
    } else if (change.kind == diff::Kind::Removed) {
      row.removed += change.before.size();
    } else if (change.kind != diff::Kind::Same) {
      ++(change.kind == diff::Kind::Changed ? row.changed : row.rewritten);
    }
  }
  row.changed += row.added + row.removed + row.rewritten + visit.diff->boundary.size();
  row.verdict = visit.diff->verdict();
  row.unseen = visit.diff->unseen;
  for (const diff::Pattern& pattern : visit.diff->patterns) {
    if (!pattern.is_variant) row.patterns.push_back(pattern.line());
  }
  return row;
}

}  // namespace irscope::series
