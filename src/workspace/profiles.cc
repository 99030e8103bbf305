#include "workspace/profiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/kernels.h"
#include "analysis/scopes.h"
#include "base/error.h"
#include "base/text.h"
#include "ir/summary.h"
#include "measure/join.h"
#include "measure/order_join.h"

namespace irscope::workspace {
namespace {

using measure::ProfileRow;
using OpSet = std::set<ir::OpId>;

constexpr size_t kStagesTried = 8;

/// Replaces each set of ops of the later stage by the ops of the earlier that they were made from.
void step_back(const diff::Diff& diff, std::vector<OpSet>& sets) {
  std::map<ir::OpId, const diff::Change*> changes;
  for (const diff::Change& change : diff.changes) {
    for (ir::OpId op : change.after) changes[op] = &change;
  }
  std::map<ir::OpId, ir::OpId> same;
  for (const auto& [before, after] : diff.same_syntax) same[after] = before;
  for (OpSet& ops : sets) {
    OpSet earlier;
    for (ir::OpId op : ops) {
      if (same.contains(op)) earlier.insert(same[op]);
      const auto found = changes.find(op);
      if (found == changes.end()) continue;
      earlier.insert(found->second->before.begin(), found->second->before.end());
      if (found->second->twin) earlier.insert(found->second->twin);
    }
    ops = std::move(earlier);
  }
}

/// Returns each op's fraction of a kernel's time. Weights and constants get none unless there is no other op.
std::map<ir::OpId, double> parts_of(const OpSet& ops, const Inferred& costs) {
  std::map<ir::OpId, double> parts;
  double whole = 0;
  for (ir::OpId op : ops) {
    const ir::OpKind kind = costs.module()[op].kind;
    if (kind == ir::OpKind::Unknown || kind > ir::OpKind::Constant)
      whole += parts[op] = analysis::operations_of(costs.inference.costs[op.index]) + 1;
  }
  if (parts.empty() && !ops.empty()) whole = parts[*ops.begin()] = 1;
  for (auto& [op, part] : parts) part /= whole;
  return parts;
}

/// Returns the last stage among those that have most of the profile's ops.
size_t stage_that_ran(Workspace& workspace, const ir::Profile& profile) {
  const std::vector<size_t> line = workspace.series().main_line();
  size_t best = line.back();
  size_t most = 0;
  for (size_t back = 0; back < std::min(line.size(), kStagesTried); ++back) {
    const size_t stage = line[line.size() - 1 - back];
    const std::shared_ptr<const OpenStage> open = workspace.stage(stage);
    const size_t named = std::ranges::count_if(measure::ops_by_name(profile, open->module),
                                               [](const auto& ops) { return !ops.empty(); });
    OpSet placed;
    for (const measure::PlacedCall& call : measure::place_calls(profile, profile.timings.size(), open->module,
                                                                workspace.series().is_backward()))
      placed.insert(call.op);
    if (named + placed.size() > most) best = stage;
    most = std::max(most, named + placed.size());
    if (named == profile.timings.size()) break;
  }
  return best;
}

/// Gives each timing to the first graph that accounts for it. The order of calls is surer than a name, which
/// the kernels of two graphs may share.
class Joiner {
 public:
  struct Graph {
    std::shared_ptr<const OpenStage> stage;
    std::string id;
    measure::OpsByTiming ops;
  };

  explicit Joiner(ir::Profile& profile) : profile_(profile), first_placed_(profile.timings.size()) {}

  void add_graph(std::shared_ptr<const OpenStage> stage, const series::Series& series) {
    const std::vector<measure::PlacedCall> placed =
        measure::place_calls(profile_, first_placed_, stage->module, series.is_backward());
    measure::OpsByTiming ops(profile_.timings.size());
    for (ir::OpId op : measure::split_timings(profile_, placed, stage->module)) ops.push_back({op.index});
    graphs_.push_back({std::move(stage), series.key(), std::move(ops)});
  }

  /// Returns the graphs. The timings that splitting has emptied are dropped from the profile.
  std::vector<Graph> finish() {
    std::vector<bool> is_joined(profile_.timings.size(), true);
    std::fill_n(is_joined.begin(), first_placed_, false);
    const auto is_empty = [](const ir::Timing& timing) { return !timing.device && !timing.host; };
    for (Graph& graph : graphs_) {
      const ir::Module& module = graph.stage->module;
      measure::OpsByTiming named = measure::ops_by_name(profile_, module);
      graph.ops.resize(named.size());
      measure::OpsByTiming kept;
      for (size_t i = 0; i < named.size(); ++i) {
        const std::string& own_graph = profile_.timings[i].graph;
        const bool is_stranger = &graph != graphs_.data() && !own_graph.empty() && module.name() != own_graph;
        if (!is_joined[i] && !is_stranger && !named[i].empty()) {
          graph.ops[i] = std::move(named[i]);
          is_joined[i] = true;
        }
        if (!is_empty(profile_.timings[i])) kept.push_back(std::move(graph.ops[i]));
      }
      graph.ops = std::move(kept);
    }
    std::erase_if(profile_.timings, is_empty);
    return std::move(graphs_);
  }

 private:
  ir::Profile& profile_;
  size_t first_placed_;
  std::vector<Graph> graphs_;
};

bool lacks_generated_kernels(const ir::Module& module, const measure::OpsByTiming& ops) {
  std::set<uint32_t> timed;
  for (const std::vector<uint32_t>& some : ops) timed.insert(some.begin(), some.end());
  return std::ranges::any_of(analysis::launches_of(module), [&](const analysis::KernelLaunch& launch) {
    return !launch.is_library && !timed.contains(launch.op.index);
  });
}

}  // namespace

std::string TimedStage::describe(const series::Series& series) const {
  size_t count = 0;
  double us = 0;
  for (size_t i = 0; i < joined.size(); ++i) {
    if (joined[i].ops.empty()) continue;
    ++count;
    us += profile.timings[i].device.value_or(ir::Duration()).us;
  }
  const double total = measure::total_us(profile, measure::Clock::Device);
  const auto misfits = std::ranges::count_if(joined, &measure::JoinedTiming::has_other_shape);
  const std::string caveat =
      misfits == 0
          ? ""
          : fmt::format("; in {} it has another shape than was timed, and gives no computation (see --shape)",
                        counted(misfits, "row"));
  return fmt::format("joined {} of {}, with {:.1f}% of the time, to {}",
                     with_commas(static_cast<int64_t>(count)), counted(joined.size(), "row"),
                     total > 0 ? 100 * us / total : 0,
                     series.stages().size() > 1 ? series.describe(stage) : "the graph") +
         (others.empty() ? "" : " and " + counted(others.size(), "other graph")) + caveat;
}

TimedStage join_profile(Workspace& workspace, ir::Profile profile) {
  TimedStage timed = {.stage = stage_that_ran(workspace, profile)};
  const std::shared_ptr<const OpenStage> ran = workspace.stage(timed.stage);
  const bool is_all_named =
      std::ranges::none_of(measure::ops_by_name(profile, ran->module), &std::vector<uint32_t>::empty);
  Joiner joiner(profile);
  joiner.add_graph(ran, workspace.series());
  for (const series::Series& other :
       is_all_named ? std::vector<series::Series>() : workspace.series().others()) {
    try {
      joiner.add_graph(std::make_shared<const OpenStage>(other.read(other.main_line().back())), other);
    } catch (const Error& error) {
      profile.warnings.emplace_back(error.what());
    }
  }
  const std::vector<Joiner::Graph> graphs = joiner.finish();
  const ops::Options options = {.shapes = workspace.settings().shapes,
                                .observed = measure::observed_shapes(profile, graphs[0].ops, ran->module)};
  timed.shapes = std::make_shared<const Inferred>(Inferred{ran, ops::infer(ran->module, options)});
  timed.joined.resize(profile.timings.size());
  measure::describe_timings(profile, graphs[0].ops, ran->module, timed.shapes->inference, timed.joined);
  for (const Joiner::Graph& graph : std::span(graphs).subspan(1)) {
    if (std::ranges::all_of(graph.ops, &std::vector<uint32_t>::empty)) continue;
    const ir::Module& module = graph.stage->module;
    measure::describe_timings(profile, graph.ops, module, ops::infer(module), timed.joined);
    timed.others.push_back(graph.stage);
    for (size_t i = 0; i < graph.ops.size(); ++i) {
      if (graph.ops[i].empty()) continue;
      timed.joined[i].graph = timed.others.size();
      timed.joined[i].graph_id = graph.id.substr(graph.id.rfind('/') + 1);
    }
  }
  const std::string_view advice = ran->module.facts().how_to_time_kernels;
  if (!advice.empty() && lacks_generated_kernels(ran->module, graphs[0].ops))
    profile.notes.push_back(fmt::format("Some generated kernels have no time of their own: {}.", advice));
  profile.calls = {};
  timed.profile = std::move(profile);
  return timed;
}

void trace_back(Workspace& workspace, std::vector<OpSet>& sets, size_t stage, size_t earlier) {
  const std::vector<size_t> line = workspace.series().main_line();
  for (size_t position = std::ranges::find(line, stage) - line.begin();
       position > 0 && position < line.size() && line[position] > earlier; --position) {
    if (!workspace.series().text_difference(line[position - 1], line[position]).is_same)
      step_back(workspace.compare(line[position - 1], line[position])->diff, sets);
  }
}

std::vector<ProfileRow> charged_to(Workspace& workspace, const std::vector<ProfileRow>& rows, size_t ran,
                                   size_t earlier) {
  std::vector<OpSet> origins(rows.size());
  const std::shared_ptr<const OpenStage> last = workspace.stage(ran);
  for (size_t i = 0; i < rows.size(); ++i) {
    for (uint32_t op : rows[i].ops)
      std::ranges::copy(ir::ops_within(last->module, ir::OpId(op)),
                        std::inserter(origins[i], origins[i].end()));
  }
  trace_back(workspace, origins, ran, earlier);

  const std::shared_ptr<const Inferred> costs = workspace.shapes(earlier);
  const ir::Module& module = costs->module();
  const bool is_sharded = last->module.facts().partition_count > 1;
  std::map<ir::OpId, ProfileRow> by_op;
  std::array<ProfileRow, 3> others = {
      {{"(not in the graph)"}, {"(added by the compiler)"}, {"(in another graph)"}}};
  const analysis::SourceLines lines(module);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (origins[i].empty()) {
      const size_t unjoined = rows[i].other_ops.empty() ? 0 : 2;
      ProfileRow& other = others[rows[i].ops.empty() ? unjoined : 1];
      other.is_remainder = true;
      other.us += rows[i].us;
      other.calls += rows[i].calls;
    }
    for (const auto& [op, part] : parts_of(origins[i], *costs)) {
      ProfileRow& row = by_op
                            .try_emplace(op, ProfileRow{.name = module[op].name.string(),
                                                        .type = module[op].type.string(),
                                                        .scope = analysis::scope_of(module, op),
                                                        .ops = {op.index}})
                            .first->second;
      if (!lines.of(op).empty()) row.sources = {{lines.brief(lines.of(op)), 1.0}};
      row.us += rows[i].us * part;
      row.calls = std::max(row.calls, rows[i].calls / std::ssize(rows[i].ops));
      // The earlier op has the whole tensors, where each call of the kernel works on one device's part.
      if (!is_sharded) {
        row.computation =
            analysis::operations_of(costs->inference.costs[op.index]) * static_cast<double>(row.calls);
      } else if (rows[i].computation) {
        row.computation = row.computation.value_or(0) + *rows[i].computation * part;
      }
    }
  }
  std::vector<ProfileRow> charged;
  charged.reserve(by_op.size());
  for (auto& [op, row] : by_op) charged.push_back(std::move(row));
  std::ranges::copy_if(others, std::back_inserter(charged),
                       [](const ProfileRow& row) { return row.calls > 0; });
  return charged;
}

}  // namespace irscope::workspace
