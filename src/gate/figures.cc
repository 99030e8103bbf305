#include "gate/figures.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "analysis/kernels.h"
#include "base/error.h"
#include "diff/vocabulary.h"
#include "formats/framework.h"
#include "gate/fusions.h"
#include "ir/summary.h"
#include "measure/profile.h"
#include "workspace/costs.h"

namespace irscope::gate {
namespace {

/// An open first dim is a batch of 1. The others are those of a usual sequence, or of a usual image.
void bind_inputs(const ir::Module& module, const std::vector<ops::Binding>& given, Figures& figures) {
  constexpr int64_t kSequence = 128;
  constexpr int64_t kImage = 224;
  std::map<std::string_view, int64_t> sizes;
  for (ir::ValueId id : ir::summarize(module).inputs) {
    const ir::Value& input = module[id];
    if (const auto found = std::ranges::find(given, input.name.view(), &ops::Binding::name);
        found != given.end()) {
      figures.shapes.push_back(*found);
      continue;
    }
    if (input.name.empty() || input.type == nullptr ||
        std::ranges::count(input.type->dims, -1, &ir::Dim::size) == 0)
      continue;
    ops::Binding& binding = figures.shapes.emplace_back(ops::Binding{input.name.string()});
    for (const ir::Dim& dim : input.type->dims) {
      int64_t size = input.type->dims.size() == 4 ? kImage : kSequence;
      if (binding.dims.empty()) size = 1;
      if (!dim.symbol.empty()) size = sizes.try_emplace(dim.symbol, size).first->second;
      binding.dims.push_back(dim.size >= 0 ? dim.size : size);
    }
    figures.has_trial_shapes = true;
  }
}

/// Returns `Casts` or `Copies` for an op that only converts or moves a tensor.
std::optional<Total> movement_of(const workspace::Inferred& shapes, const ir::Op& op) {
  const ir::Module& module = shapes.module();
  if (op.is_syntax || op.operands.empty() || diff::is_compute(op.kind)) return std::nullopt;
  const std::string word = diff::word_of(module, op);
  if (op.kind == ir::OpKind::Convert && !op.results.empty()) {
    const ir::Type* from = shapes.inference.type(op.operands[0].value);
    const ir::Type* to = shapes.inference.type(op.results[0]);
    const bool keeps_dtype =
        from != nullptr && to != nullptr && !to->dtype.empty() && from->dtype == to->dtype;
    return keeps_dtype && !contains(word, "cast") && !contains(word, "convert") ? Copies : Casts;
  }
  const bool copies =
      word.starts_with("memcpy") ||
      ir::is_among(word, "copy copystart clone contiguous transpose transposed permute dimshuffle");
  return copies && (word == "copy" || !module.dialect().shared_operand(module, op)) ? std::optional(Copies)
                                                                                    : std::nullopt;
}

void count_ops(const workspace::Inferred& shapes, Figures& figures) {
  const ir::Module& module = shapes.module();
  for (const ir::Op& op : module.ops()) {
    const ops::Cost& cost = shapes.inference.costs[module.id(op).index];
    const std::string type = op.type.string();
    if (!op.is_syntax) figures.totals[Ops].add(type, 1, module.id(op));
    if (const std::optional<Total> total = movement_of(shapes, op))
      figures.totals[*total].add(type, 1, module.id(op));
    const auto macs = static_cast<double>(cost.macs.value_or(0));
    figures.totals[Macs].add(type, macs, module.id(op));
    figures.totals[Work].add(type, 2 * macs + static_cast<double>(cost.other.value_or(0)), module.id(op));
  }
  for (const analysis::KernelLaunch& launch : analysis::launches_of(module)) {
    const std::string title = kernel_title(module, launch);
    figures.totals[Kernels].add(title, 1, launch.op);
    if (is_fusion(module, launch)) figures.totals[Fusions].add(title, 1, launch.op);
  }
}

void count_collectives(const workspace::Inferred& shapes, Sum& sum) {
  const table::Table rows = analysis::collective_table(shapes.module(), shapes.inference);
  for (size_t row = 0; row < rows.rows.size(); ++row) {
    const std::optional<double> bytes = table::number_in(rows.rows[row][rows.column("bytes")]);
    const double runs = table::number_in(rows.rows[row][rows.column("runs")]).value_or(1);
    const ir::OpId op(rows.ops[row][0]);
    sum.add(shapes.module()[op].type.string(), bytes.value_or(0) * std::max(runs, 1.0), op);
    if (!bytes) sum.lack = "the size of a collective's tensor is not known; give --shape";
  }
}

void count_memory(const workspace::Inferred& shapes, Sum& sum) {
  const analysis::MemoryUse use = workspace::memory_of(shapes);
  for (const ir::Chunk& chunk : use.plan.chunks) {
    if (chunk.op && chunk.begin <= use.peak_step && use.peak_step < chunk.end)
      sum.add(shapes.module()[chunk.op].type.string(), static_cast<double>(chunk.bytes), chunk.op);
  }
  sum.value = static_cast<double>(use.peak_bytes);
  if (use.plan.unknown_sizes > 0 || use.plan.lacks_input)
    sum.lack =
        fmt::format("the size of {} is not known; give --shape", counted(use.plan.unknown_sizes, "tensor"));
}

std::string lack_of_macs(const workspace::Inferred& shapes) {
  std::map<std::string_view, size_t> counts;
  for (const ir::Op& op : shapes.module().ops()) {
    if (shapes.inference.costs[shapes.module().id(op).index].gap != ops::Gap::None) ++counts[op.type];
  }
  if (counts.empty()) return "some of the work is not counted; `irscope stats` says why";
  const std::vector<std::string> types =
      list_of(counts, [](const auto& entry) { return fmt::format("{} {}", entry.second, entry.first); });
  return fmt::format("it lacks {}; `irscope stats --table uncounted` says why, and --shape may help",
                     join(types, ", "));
}

}  // namespace

std::optional<Total> total_named(std::string_view name) {
  const auto found = std::ranges::find(kTotals, name, &TotalKind::name);
  return found != kTotals.end() ? std::optional(static_cast<Total>(found - kTotals.begin())) : std::nullopt;
}

void Sum::add(const std::string& part, double amount, ir::OpId op) {
  if (amount == 0) return;
  value += amount;
  parts[part].amount += amount;
  if (op) parts[part].ops.push_back(op);
}

Figures measure_graph(const std::shared_ptr<const workspace::OpenStage>& stage,
                      const std::vector<ops::Binding>& shapes) {
  Figures figures;
  bind_inputs(stage->module, shapes, figures);
  const workspace::Inferred inferred = {stage, ops::infer(stage->module, {.shapes = figures.shapes})};
  const analysis::Totals totals = analysis::totals_of(stage->module, inferred.inference);
  count_ops(inferred, figures);
  count_collectives(inferred, figures.totals[CollectiveBytes]);
  count_memory(inferred, figures.totals[PeakBytes]);
  figures.totals[Parameters].value = static_cast<double>(totals.parameters);
  figures.totals[ParameterBytes].value = static_cast<double>(totals.parameter_bytes);
  if (totals.macs_extent != analysis::Extent::Whole) {
    figures.totals[Macs].lack = figures.totals[Work].lack = lack_of_macs(inferred);
  } else if (totals.other_extent != analysis::Extent::Whole) {
    figures.totals[Work].lack = "the sizes of some tensors are not known; give --shape";
  }
  if (totals.parameters_extent != analysis::Extent::Whole)
    figures.totals[Parameters].lack = figures.totals[ParameterBytes].lack =
        "the dump does not give the size of every weight; --inputs may help";
  for (size_t total = 0; total < kTotals.size(); ++total) {
    figures.totals[total].is_measured = total != GraphBreaks && total != Time;
  }
  if (stage->module.is_partial())
    throw Error(stage->module.warnings()[0] +
                "\nsome of the graph could not be read, so its totals are not known");
  return figures;
}

void add_other_graphs(Figures& figures, const series::Series& series) {
  for (const series::Series& other : series.others()) {
    const Figures more = measure_graph(
        std::make_shared<const workspace::OpenStage>(other.read(other.main_line().back())), figures.shapes);
    ++figures.graphs;
    figures.has_trial_shapes |= more.has_trial_shapes;
    for (size_t total = 0; total < kTotals.size(); ++total) {
      Sum& sum = figures.totals[total];
      const Sum& added = more.totals[total];
      if (sum.lack.empty()) sum.lack = added.lack;
      sum.value = total == PeakBytes ? std::max(sum.value, added.value) : sum.value + added.value;
      if (total == PeakBytes) continue;
      for (const auto& [name, part] : added.parts) sum.parts[name].amount += part.amount;
    }
  }
}

void add_passes(Figures& figures, const series::Series& series, size_t last) {
  std::vector<size_t> stages = series.main_line();
  std::erase_if(stages, [&](size_t stage) { return stage > last; });
  Changes so_far = {};
  for (size_t i = 0; i < stages.size() && stages.size() > 1; ++i) {
    if (i > 0 && series.text_difference(stages[i - 1], stages[i]).is_same) continue;
    Figures now;
    try {
      now =
          measure_graph(std::make_shared<const workspace::OpenStage>(series.read(stages[i])), figures.shapes);
    } catch (const Error&) {
      continue;  // What a damaged stage changed is charged to the next.
    }
    Changes& changes = figures.passes[figures.passes.empty() ? "" : series.stages()[stages[i]].name()];
    for (size_t total = 0; total < kTotals.size(); ++total) {
      if (now.totals[total].lack.empty())
        changes[total] += now.totals[total].value - std::exchange(so_far[total], now.totals[total].value);
    }
  }
}

/// The ops of a run tend to be slow together, so their errors are added, and not their squares.
Sum measure_time(const ir::Profile& profile) {
  Sum sum = {.is_measured = true};
  if (profile.is_partial) sum.lack = "some of the profile could not be read";
  const auto runs = static_cast<double>(std::max<int64_t>(measure::runs_in(profile), 1));
  for (const ir::Timing& timing : profile.timings) {
    if (!timing.device) continue;
    const ir::Duration& time = *timing.device;
    const auto calls = static_cast<double>(time.calls);
    sum.add(timing.type.empty() ? timing.name : timing.type, time.us / runs);
    if (time.calls > 1 && runs > 1)
      sum.noise += std::sqrt(std::max(0.0, time.squares * calls - time.us * time.us) / (calls - 1)) / runs;
  }
  if (sum.parts.empty()) sum.lack = "the profile has no time of any op on the device";
  return sum;
}

Sum measure_graph_breaks(const std::string& path, const ir::Module& module) {
  const bool has_breaks =
      std::ranges::any_of(formats::all_frameworks(), [&](const formats::Framework& framework) {
        return framework.read_graph_breaks != nullptr &&
               std::ranges::count(framework.dialects, &module.dialect()) > 0;
      });
  Sum sum;
  if (!has_breaks || path == "-") return sum;
  const formats::GraphBreaks found = formats::read_graph_breaks(path);
  for (const formats::GraphBreak& one : found.all) {
    if (!one.is_recompilation) sum.add("at " + one.source.substr(one.source.rfind('/') + 1), 1);
  }
  sum.is_measured = found.has_all_breaks || sum.value > 0;
  return sum;
}

}  // namespace irscope::gate
