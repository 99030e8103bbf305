#include "series/timeline.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/parallel.h"
#include "platform/threads.h"

namespace irscope::series {
namespace {

/// Limits the threads, since memory grows with them and the disk is the bottleneck well before this many.
constexpr size_t kMaxRuns = 8;

size_t op_count(const ir::Module& module) {
  return std::ranges::count(module.ops(), false, &ir::Op::is_syntax);
}

struct LoadedStage {
  LoadedStage(const Series& series, size_t index, std::vector<bool> without)
      : stage(index), left_out(std::move(without)), module(series.read(index, left_out)), graph(module) {}

  const diff::Diff& with_itself(const diff::Options& options) {
    if (!unchanged) unchanged = diff::unchanged(graph, options);
    return *unchanged;
  }

  size_t stage;
  std::vector<bool> left_out;
  ir::Module module;
  diff::Graph graph;
  size_t ops_left_out = 0;
  diff::Unseen unseen_left_out;
  std::optional<diff::Diff> unchanged;
};

/// Goes through one run of stages.
class Walker {
 public:
  Walker(const Series& series, const Walk& walk, const std::function<void(const Visit&)>& visit)
      : series_(series), walk_(walk), visit_(visit) {}

  /// Loads `stage` as the previous one, and returns whether it could be read.
  bool start_after(size_t stage) {
    std::string error;  // The visit of that stage reports it.
    previous_ = try_to_load(stage, {}, error);
    return previous_ != nullptr;
  }

  void step(Visit visit) {
    // A warning names a location in its own stage, so only a stage without warnings can stand in for another.
    const Series::TextDifference difference = previous_ && previous_->module.warnings().empty()
                                                  ? series_.text_difference(previous_->stage, visit.stage)
                                                  : Series::TextDifference();
    if (difference.is_same) {
      previous_->stage = visit.stage;
      report(visit, *previous_, &previous_->with_itself(walk_.diff));
      return;
    }
    std::unique_ptr<LoadedStage> current;
    if (walk_.reads_only_changes && !difference.left_out.empty())
      current = load_changes(visit.stage, difference.left_out);
    if (!current) current = try_to_load(visit.stage, {}, visit.error);
    if (!current) {
      visit_(visit);
      return;
    }
    if (previous_ && previous_->left_out != current->left_out) start_after(previous_->stage);
    const std::optional<diff::Diff> changes =
        previous_ ? std::optional(diff::compare(previous_->graph, current->graph, walk_.diff)) : std::nullopt;
    report(visit, *current, changes ? &*changes : nullptr);
    previous_ = std::move(current);
  }

 private:
  std::unique_ptr<LoadedStage> try_to_load(size_t stage, const std::vector<bool>& left_out,
                                           std::string& error) {
    try {
      return std::make_unique<LoadedStage>(series_, stage, left_out);
    } catch (const Error& failure) {
      error = failure.what();
      return nullptr;
    }
  }

  /// Returns null on any error or warning, which reading the whole stage will then report.
  std::unique_ptr<LoadedStage> try_to_load_part(size_t stage, const std::vector<bool>& left_out) {
    std::string error;
    std::unique_ptr<LoadedStage> part = try_to_load(stage, left_out, error);
    return part && part->module.warnings().empty() ? std::move(part) : nullptr;
  }

  /// Reads the stage without the functions in `left_out`, and rereads the previous stage without them if need
  /// be.
  std::unique_ptr<LoadedStage> load_changes(size_t stage, const std::vector<bool>& left_out) {
    std::unique_ptr<LoadedStage> current = try_to_load_part(stage, left_out);
    if (current && previous_->left_out != left_out) {
      std::unique_ptr<LoadedStage> part = try_to_load_part(previous_->stage, left_out);
      if (!part) return nullptr;
      part->ops_left_out = previous_->ops_left_out + op_count(previous_->module) - op_count(part->module);
      const size_t weights =
          previous_->unseen_left_out.weights + previous_->with_itself(walk_.diff).unseen.weights;
      part->unseen_left_out.weights =
          weights - std::min(weights, part->with_itself(walk_.diff).unseen.weights);
      previous_ = std::move(part);
    }
    if (!current) return nullptr;
    current->ops_left_out = previous_->ops_left_out;
    current->unseen_left_out = previous_->unseen_left_out;
    return current;
  }

  void report(Visit visit, const LoadedStage& current, const diff::Diff* changes) const {
    visit.graph = &current.graph;
    visit.previous = changes != nullptr ? &previous_->graph : nullptr;
    visit.diff = changes;
    visit.ops_left_out = current.ops_left_out;
    visit.unseen_left_out = current.unseen_left_out;
    visit_(visit);
  }

  const Series& series_;
  const Walk& walk_;
  const std::function<void(const Visit&)>& visit_;
  std::unique_ptr<LoadedStage> previous_;  // The last stage that could be read.
};

}  // namespace

void walk_stages(const Series& series, const Walk& walk, const std::function<void(const Visit&)>& visit) {
  const std::vector<size_t> line = series.main_line();
  const size_t count = line.size() - walk.skipped;
  const size_t runs = std::clamp<size_t>(count / 3, 1, std::min(platform::core_count(), kMaxRuns));
  std::mutex counting;
  size_t done = walk.skipped;
  parallel_for(runs, [&](size_t run) {
    const size_t begin = walk.skipped + count * run / runs;
    Walker walker(series, walk, visit);
    for (size_t position = begin; position > 0 && !walker.start_after(line[position - 1]);) --position;
    for (size_t position = begin; position < walk.skipped + count * (run + 1) / runs; ++position) {
      walker.step({position, line[position]});
      const std::lock_guard lock(counting);
      if (walk.progress) walk.progress(++done, line.size());
    }
  });
}

PassRow row_of(const Visit& visit) {
  PassRow row = {visit.stage, visit.error};
  if (visit.graph == nullptr) return row;
  const ir::Module& module = visit.graph->module();
  row.ops = op_count(module) + visit.ops_left_out;
  if (module.is_partial()) row.damage = module.warnings()[0];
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
  row.unseen.weights += visit.unseen_left_out.weights;
  if (row.verdict == diff::Verdict::Same && row.unseen.any()) row.verdict = diff::Verdict::SameStructure;
  for (const diff::Pattern& pattern : visit.diff->patterns) {
    if (!pattern.is_variant) row.patterns.push_back(pattern.line());
  }
  return row;
}

}  // namespace irscope::series
