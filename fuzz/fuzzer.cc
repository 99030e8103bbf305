// A libFuzzer target for each parser. IRSCOPE_FUZZ_TARGET picks it: the name of a graph format, or one of
// those in `other_target`. What parses is then analysed, compared and drawn. Only an Error may come of bad
// input.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "analysis/check.h"
#include "analysis/kernels.h"
#include "analysis/liveness.h"
#include "analysis/memory.h"
#include "analysis/stats.h"
#include "analysis/streams.h"
#include "base/error.h"
#include "formats/graph_breaks.h"
#include "formats/input.h"
#include "formats/memory_plans.h"
#include "formats/profiles.h"
#include "formats/registry.h"
#include "gate/baseline.h"
#include "gate/rules.h"
#include "measure/losses.h"
#include "measure/profile.h"
#include "query/query.h"
#include "render/plot.h"
#include "render/render.h"
#include "scene/outline.h"
#include "series/series.h"
#include "workspace/measures.h"

namespace irscope::fuzz {
namespace {

void use_memory(ir::MemoryPlan plan, analysis::PlannedGraph graph) {
  Output out;
  const analysis::MemoryUse use(std::move(plan));
  if (use.plan.steps.size() > 10'000) return;  // Drawing so many only slows the search.
  render::write_plot(analysis::chunk_table(use, graph), render::Theme::light(), out);
  table::write_text(analysis::peak_table(use, graph), out);
}

void use_graph(const ir::Module& module) {
  const ops::Inference inference = ops::infer(module);
  table::Table parameters = analysis::parameter_table(module, inference);
  analysis::add_spreads(module, parameters);
  analysis::compute_table(module, inference);
  analysis::check(module);
  for (const analysis::KernelLaunch& launch : analysis::launches_of(module)) {
    analysis::traffic_of(module, inference, launch.op);
  }
  use_memory(analysis::plan_by_liveness(module, inference), {&module, &inference});
  const bool has_streams = analysis::stream_table(module, analysis::streams_of(module)).plot.has_value();
  Output out;
  render::write_svg(scene::draw_graph(module, {.by_stream = has_streams && module.ops().size() % 2 == 0}),
                    render::Theme::light(), out);
}

/// Compares it with the same file cut short, which is like it but not the same.
void read_graphs(const formats::Format& format, const std::string& bytes) {
  const auto read = [&](std::string text) {
    const std::shared_ptr<const Source> source =
        formats::prepared(Source::from_bytes("input", std::move(text)));
    format.detect(*source);
    return formats::read_piece(format, source, formats::pieces_of(format, *source).back(), {});
  };
  const ir::Module module = read(bytes);
  use_graph(module);
  std::optional<ir::Module> shorter;
  try {
    shorter = read(bytes.substr(0, bytes.size() * 3 / 4));
  } catch (const Error&) {
    shorter = read(bytes);
  }
  scene::draw_diff(*shorter, module, diff::compare(diff::Graph(*shorter), diff::Graph(module)), 1, {});
}

std::string saved(const std::string& bytes) {
  static const std::string kPath = "fuzzed-" + std::to_string(::getpid());
  std::ofstream(kPath, std::ios::binary | std::ios::trunc) << bytes;
  return kPath;
}

/// Returns false if there is no such target.
bool other_target(std::string_view name, const std::string& bytes) {
  Output out;
  if (name == "profile") {
    const ir::Profile profile = formats::read_profile(saved(bytes));
    const auto rows = measure::filtered_rows(profile, {}, measure::Clock::Device, {});
    render::write_plot(measure::profile_table(measure::arranged(rows, {}), 1), render::Theme::light(), out);
    formats::write_merged_trace({saved(bytes)}, out);
  } else if (name == "tensors" || name == "report") {
    const std::vector<std::string> paths(name == "report" ? 1 : 2, saved(bytes));
    table::write_text(measure::comparison_table(workspace::compare_runs(paths, {}, {})->comparison, nullptr),
                      out);
  } else if (name == "memory") {
    if (auto plan = formats::read_memory_plan(*Source::from_bytes("input", bytes)))
      use_memory(std::move(*plan), {});
  } else if (name == "breaks") {
    formats::read_graph_breaks(saved(bytes));
  } else if (name == "baseline") {
    if (const std::optional<gate::Figures> figures = gate::read_baseline(Source::from_bytes("input", bytes)))
      gate::write_baseline(*figures, out);
  } else if (name == "rules") {
    gate::Rules().read(*Source::from_bytes("input", bytes));
  } else if (name == "losses") {
    table::write_text(measure::loss_table(*Source::from_bytes("input", bytes), nullptr), out);
  } else if (name == "log") {
    series::Series::of({Source::from_bytes("input", bytes)}).read(0);
  } else if (name == "query") {
    static const ir::Module kGraph = formats::read_last(
        Source::from_bytes("graph", "def @main(%x: Tensor[(2), float32]) { %0 = abs(%x); add(%0, %x) }"));
    query::Query(bytes).pick(kGraph);
    ops::Binding::parse(bytes);
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace irscope::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kTarget = std::getenv("IRSCOPE_FUZZ_TARGET");
  if (kTarget == nullptr) std::abort();
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  try {
    if (!irscope::fuzz::other_target(kTarget, bytes))
      irscope::fuzz::read_graphs(irscope::formats::format_named(kTarget), bytes);
  } catch (const irscope::Error& error) {
    if (error.what()[0] == 0) std::abort();  // An error must say something.
  }
  return 0;
}
