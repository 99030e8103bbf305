#include "workspace/kernels.h"

#include "ir/summary.h"
#include "workspace/profiles.h"

namespace irscope::workspace {
namespace {

void add_figure(std::optional<double>& sum, std::optional<double> each, int64_t count) {
  sum = sum && each ? std::optional(*sum + *each * static_cast<double>(count)) : std::nullopt;
}

/// A launch that only moves data does no operations, and one whose cost has a gap an unknown number.
std::optional<double> operations_in(const Inferred& costs, const analysis::KernelLaunch& launch) {
  const std::vector<ir::OpId> ops = ir::ops_within(costs.module(), launch.op);
  const bool is_known = !launch.ops.empty() && std::ranges::all_of(ops, [&](ir::OpId id) {
    const ir::Op& op = costs.module()[id];
    const bool moves =
        op.is_syntax ||
        (op.kind >= ir::OpKind::Random && op.kind != ir::OpKind::Loop && op.kind != ir::OpKind::Branch) ||
        op.kind == ir::OpKind::Constant;
    return moves && costs.inference.costs[id.index].gap == ops::Gap::None;
  });
  const std::optional<double> work = analysis::work_of(costs.module(), costs.inference, launch.op);
  return work || !is_known ? work : 0;
}

int64_t runs_of(const Inferred& costs, const analysis::KernelLaunch& launch) {
  const uint32_t own = costs.inference.costs[launch.op.index].runs;
  const bool has_region = !costs.module()[launch.op].regions.empty() && !launch.ops.empty();
  return std::max<int64_t>(own == 0 && has_region ? costs.inference.costs[launch.ops[0].index].runs : own, 1);
}

/// By op, the time and the calls that the profile gives it. A timing of several launches is shared evenly.
std::map<uint32_t, std::pair<double, double>> times_by_op(const TimedStage& timed) {
  std::map<uint32_t, std::pair<double, double>> times;
  for (size_t i = 0; i < timed.joined.size(); ++i) {
    const std::optional<ir::Duration>& time = timed.profile.timings[i].device;
    if (!time || timed.joined[i].graph != 0) continue;
    const auto count = static_cast<double>(timed.joined[i].ops.size());
    for (uint32_t op : timed.joined[i].ops) {
      times[op].first += time->us / count;
      times[op].second += static_cast<double>(time->calls) / count;
    }
  }
  return times;
}

/// Returns the launch's own part.
measure::TimedWork add_time(Kernel& kernel, std::pair<double, double> time, std::optional<double> operations,
                            std::optional<double> bytes) {
  const int64_t calls = std::llround(time.second);
  measure::TimedWork own = {time.first, 0, 0};
  if (!kernel.timed) kernel.timed = {0, 0, 0};
  kernel.calls += calls;
  kernel.timed->us += time.first;
  for (measure::TimedWork* work : {&own, &*kernel.timed}) {
    add_figure(work->operations, operations, calls);
    add_figure(work->bytes, bytes, calls);
  }
  return own;
}

void add_origins(Workspace& workspace, size_t stage, Kernels& kernels) {
  kernels.origin_index = workspace.series().main_line()[0];
  if (kernels.origin_index >= stage) return;
  kernels.origin = workspace.shapes(kernels.origin_index);
  std::vector<std::set<ir::OpId>> sets;
  sets.reserve(kernels.all.size());
  for (const Kernel& kernel : kernels.all) sets.emplace_back(kernel.ops.begin(), kernel.ops.end());
  trace_back(workspace, sets, stage, kernels.origin_index);
  for (size_t i = 0; i < sets.size(); ++i) {
    std::ranges::copy_if(sets[i], std::back_inserter(kernels.all[i].made_from), [&](ir::OpId id) {
      const ir::Op& op = kernels.origin->module()[id];
      return !op.is_syntax && (op.kind == ir::OpKind::Unknown || op.kind > ir::OpKind::Constant);
    });
  }
}

void add_sources(Kernels& kernels) {
  const analysis::SourceLines own(kernels.costs->module());
  if (kernels.origin) kernels.lines.emplace(kernels.origin->module());
  for (Kernel& kernel : kernels.all) {
    if (kernels.origin)
      kernel.sources = kernels.lines->shares_of(kernel.made_from, kernels.origin->inference);
    if (kernel.sources.empty()) kernel.sources = own.shares_of(kernel.launchers, kernels.costs->inference);
  }
  if (!kernels.lines || kernels.lines->empty()) kernels.lines.emplace(own);
}

}  // namespace

Kernels kernels_of(Workspace& workspace, size_t stage, bool by_launch) {
  Kernels kernels = {.costs = workspace.costs(stage)};
  const Inferred& costs = *kernels.costs;
  const bool is_timed = !workspace.settings().profiles.empty() && workspace.timed()->stage == stage;
  const auto times =
      is_timed ? times_by_op(*workspace.timed()) : std::map<uint32_t, std::pair<double, double>>();
  std::map<std::tuple<std::string, std::string_view, uint32_t>, size_t> indices;
  bool lacks_ops = false;
  for (const analysis::KernelLaunch& launch : analysis::launches_of(costs.module())) {
    const ir::Op& op = costs.module()[launch.op];
    // Bodies that are written out in place are different kernels, even under one name, unless their code is
    // equal.
    const bool is_apart = by_launch || (!launch.is_library && launch.code.empty() && !op.regions.empty());
    const auto [found, is_new] = indices.try_emplace(
        {launch.kernel, launch.code, is_apart ? launch.op.index : kNone}, kernels.all.size());
    if (is_new) kernels.all.push_back({launch.kernel, launch.is_library, launch.code});
    Kernel& kernel = kernels.all[found->second];
    const int64_t runs = runs_of(costs, launch);
    const std::optional<double> operations = operations_in(costs, launch);
    const std::optional<double> bytes = analysis::traffic_of(costs.module(), costs.inference, launch.op);
    kernel.launchers.push_back(launch.op);
    kernel.launches += runs;
    if (!op.callee || kernel.ops.empty())
      kernel.ops.insert(kernel.ops.end(), launch.ops.begin(), launch.ops.end());
    add_figure(kernel.operations, operations, runs);
    add_figure(kernel.bytes, bytes, runs);
    if (const auto time = times.find(launch.op.index); time != times.end())
      kernels.timed_launches.push_back(add_time(kernel, time->second, operations, bytes));
    kernels.are_implied &= launch.is_implied;
    lacks_ops |= launch.ops == std::vector{launch.op} && (!launch.is_library || !op.origins.empty());
  }
  if (lacks_ops || kernels.are_implied) add_origins(workspace, stage, kernels);
  add_sources(kernels);
  return kernels;
}

}  // namespace irscope::workspace
