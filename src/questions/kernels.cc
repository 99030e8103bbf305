#include "workspace/kernels.h"

#include <fmt/core.h>

#include "base/error.h"
#include "query/query.h"
#include "questions/pictures.h"
#include "questions/question.h"
#include "table/totals.h"
#include "workspace/profiles.h"

namespace irscope::questions {
namespace {

using table::Unit;
using workspace::Kernel;

struct KernelRow {
  std::string name;
  std::string_view kind;  ///< "generated" or "library".
  int64_t launches = 0;   ///< In one run of the graph.
  std::vector<OpRef> ops;
  std::vector<std::string> sources;  ///< Each is "file:line". The line with most of its work is first.
  std::vector<OpRef> launched_by;
  Omittable<std::vector<OpRef>> made_from;   ///< For kernels that hold no ops, those of the first stage.
  std::optional<double> computation;         ///< The operations of those launches. A multiply-add is two.
  std::optional<double> bytes;               ///< What they read and write.
  Omittable<std::optional<double>> time_us;  ///< This and the next three come with a profile.
  Omittable<int64_t> calls;
  Omittable<std::optional<double>> intensity;    ///< The operations for each byte.
  Omittable<std::optional<double>> winnable_us;  ///< How much sooner it would be done at the peaks.
  Omittable<std::string_view> code;              ///< It comes with `--code`.
  IRSCOPE_RECORD(KernelRow, name, kind, launches, ops, sources, launched_by, made_from, computation, bytes,
                 time_us, calls, intensity, winnable_us, code)
};

struct KernelList {
  size_t stage = 0;
  size_t kernels = 0;
  int64_t launches = 0;
  Omittable<double> peak_flops;  ///< With a profile, the peaks of the roofline.
  Omittable<double> peak_bandwidth;
  std::vector<KernelRow> rows;
  Omittable<Rows> lines;  ///< With `--by source`, a row for each line of the model.
  IRSCOPE_RECORD(KernelList, stage, kernels, launches, peak_flops, peak_bandwidth, rows, lines)
};

/// Gives "mm + 2 add + relu", with the products first and the ops that only move data last.
std::string titles_of(const ir::Module& module, std::vector<ir::OpId> ops) {
  constexpr size_t kMostTitles = 5;
  std::ranges::stable_sort(ops, {}, [&](ir::OpId id) {
    const ir::OpKind kind = module[id].kind;
    if (kind == ir::OpKind::MatMul || kind == ir::OpKind::Convolution) return 0;
    return kind == ir::OpKind::Unknown || (kind > ir::OpKind::MatMul && kind <= ir::OpKind::Random) ? 1 : 2;
  });
  std::vector<std::pair<std::string_view, size_t>> counts;
  std::erase_if(ops, [&](ir::OpId id) { return module[id].kind == ir::OpKind::Call; });
  for (ir::OpId id : ops) {
    const std::string_view title = module.dialect().title_of(module[id]);
    const auto found = std::ranges::find(counts, title, &std::pair<std::string_view, size_t>::first);
    ++(found != counts.end() ? *found : counts.emplace_back(title, 0)).second;
  }
  std::vector<std::string> words;
  for (const auto& [title, count] : std::span(counts).first(std::min(counts.size(), kMostTitles)))
    words.push_back(count > 1 ? fmt::format("{} {}", count, title) : std::string(title));
  return join(words, " + ") + (counts.size() > kMostTitles ? " + …" : "");
}

std::string first_few(std::vector<std::string> items) {
  constexpr size_t kFew = 2;
  const size_t count = items.size();
  items.resize(std::min(count, kFew));
  return join(items, ", ") + (count > kFew ? fmt::format(" and {} more", count - kFew) : "");
}

class KernelsAnswer : public Answer {
 public:
  struct Given : StageOptions {
    void declare(Options& options, Settings& settings) {
      StageOptions::declare(options, settings, SIZE_MAX,
                            "By index, file number or name (default: the one that ran, or else the last)");
      options.insert(options.end(), {{"--only", &only,
                                      "Only the kernels with this name, or with an op that this query picks"},
                                     {"--by", &by, "What a row stands for", {"kernel", "launch", "source"}},
                                     {"--code", &with_code, "Add each kernel's code"},
                                     {.flags = "--profile",
                                      .target = &settings.profiles,
                                      .help = "Add times from this profile, and rank by the time to be won",
                                      .file = Option::File::Read,
                                      .most = 1},
                                     {"--peak-flops", &peaks.operations_per_second,
                                      "Operations a second (default: the best in the profile)"},
                                     {"--peak-bandwidth", &peaks.bytes_per_second,
                                      "Bytes a second (default: the best in the profile)"}});
      add_top(options, top);
      add_shapes(options, settings);
      plot.declare(options, "An .svg file: the roofline, which needs --profile");
    }
    std::string only;
    std::string by = "kernel";
    bool with_code = false;
    measure::Roofline peaks;
    std::optional<size_t> top;
    OutputOptions plot;
  };

  KernelsAnswer(const Given& given, Context& context)
      : given_(given),
        roofline_(given.peaks),
        stage_(choose_stage(context)),
        found_(workspace::kernels_of(*stage_.workspace, stage_.index, given.by != "kernel")) {
    context.read(stage_);
    is_timed_ =
        std::ranges::any_of(found_.all, [](const Kernel& kernel) { return kernel.timed.has_value(); });
    roofline_.fill_from(found_.timed_launches);
    if (!given.only.empty()) keep_picked(context);
    if (is_timed_) {
      std::ranges::stable_sort(found_.all, std::greater<>(), [&](const Kernel& kernel) {
        return kernel.timed ? roofline_.winnable_us(*kernel.timed).value_or(kernel.timed->us) : -1;
      });
    }
    add_notes();
    for (const std::string& note : notes_) context.note("assumption", note);
    context.suggest_shapes(*found_.costs);
    if (given.plot.path.empty()) return;
    if (!is_timed_) throw Error("a roofline needs the times of the kernels; give --profile");
    save_plot(kernel_table(), given.plot, context);
  }

  KernelList data() const {
    KernelList list = {.stage = stage_.index, .kernels = found_.all.size()};
    for (const Kernel& kernel : found_.all) list.launches += kernel.launches;
    list.rows = list_of(shown(), [&](const Kernel& kernel) { return record_of(kernel); });
    if (is_timed_) {
      list.peak_flops = roofline_.operations_per_second;
      list.peak_bandwidth = roofline_.bytes_per_second;
    }
    if (given_.by == "source") list.lines = Rows{source_table(), &module(), true};
    return list;
  }

  table::Table table() const override {
    table::Table table = given_.by == "source" ? source_table() : kernel_table();
    table.notes = notes_;
    return table;
  }

  void print(const Printer& printer) const override {
    if (found_.all.empty()) {
      printer.out << "no kernels\n";
      return;
    }
    printer.brief_table(given_.by == "source" ? source_table() : kernel_table());
    for (const Kernel& kernel : given_.with_code ? shown() : std::span<const Kernel>()) {
      printer.out << "\n"
                  << printable(kernel.name)
                  << (kernel.code.empty() ? ": the dump has no code for it\n" : "\n");
      for (std::string_view line : lines_of(kernel.code)) printer.out << "  " << printable(line) << "\n";
    }
  }

 private:
  const ir::Module& module() const { return found_.costs->module(); }
  std::span<const Kernel> shown() const {
    return std::span(found_.all)
        .first(given_.top > 0 ? std::min(*given_.top, found_.all.size()) : found_.all.size());
  }

  std::vector<measure::TimedWork> timed_work() const {
    return list_of(found_.all,
                   [](const Kernel& kernel) { return kernel.timed.value_or(measure::TimedWork()); });
  }

  Stage choose_stage(Context& context) const {
    if (context.settings.profiles.empty()) return context.open_stage(given_);
    const std::shared_ptr<workspace::Workspace> workspace = context.open(given_.source);
    const std::shared_ptr<const workspace::TimedStage> timed = workspace->timed();
    const Stage stage = {
        workspace, asked_stage(workspace->series(), given_.source, given_.stage).value_or(timed->stage)};
    context.note_profile(stage, given_.source);
    for (const std::string& note : timed->profile.notes) context.note("assumption", note);
    if (stage.index != timed->stage)
      context.note("join", "the profile is of " + workspace->series().describe(timed->stage) +
                               ", so these kernels have no times");
    return stage;
  }

  void keep_picked(Context& context) {
    const query::Query query(given_.only);
    const auto picks_any = [](const std::vector<ir::OpId>& picked, const std::vector<ir::OpId>& ops) {
      return std::ranges::any_of(ops, [&](ir::OpId op) { return std::ranges::binary_search(picked, op); });
    };
    const std::vector<ir::OpId> picked = query.pick(module(), found_.costs->inference.types);
    const std::vector<ir::OpId> origins =
        found_.origin ? query.pick(found_.origin->module()) : std::vector<ir::OpId>();
    const bool is_name = std::ranges::count(found_.all, given_.only, &Kernel::name) > 0;
    std::erase_if(found_.all, [&](const Kernel& kernel) {
      if (is_name) return kernel.name != given_.only;
      // A compiler may name ops for a library call that the call does not carry out.
      return !picks_any(picked, kernel.launchers) && !picks_any(origins, kernel.made_from) &&
             (kernel.is_library || !picks_any(picked, kernel.ops));
    });
    if (found_.all.empty())
      context.note("matches", fmt::format("no kernel matches '{}'{}", given_.only, query.hint()));
  }

  void add_notes() {
    if (found_.are_implied)
      notes_.emplace_back(
          "this stage names no kernels, so each op is listed as a call of the framework's own");
    if (!module().facts().note_on_kernels.empty()) notes_.emplace_back(module().facts().note_on_kernels);
    if (found_.origin)
      notes_.push_back("they are traced back to the ops of " + stage_.series().describe(found_.origin_index));
    if (is_timed_ && (given_.peaks.operations_per_second == 0 || given_.peaks.bytes_per_second == 0)) {
      notes_.push_back(
          fmt::format("the peaks are {} and {}; one that --peak-flops or --peak-bandwidth does not give is "
                      "the best of any launch",
                      table::Figure{roofline_.operations_per_second, Unit::OpsPerSecond}.text(),
                      table::Figure{roofline_.bytes_per_second, Unit::BytesPerSecond}.text()));
    }
  }

  KernelRow record_of(const Kernel& kernel) const {
    KernelRow row = {.name = kernel.name,
                     .kind = kernel.is_library ? "library" : "generated",
                     .launches = kernel.launches,
                     .ops = refs_of(module(), kernel.ops),
                     .sources = list_of(kernel.sources, &analysis::LineShares::value_type::first),
                     .launched_by = refs_of(module(), kernel.launchers),
                     .computation = kernel.operations,
                     .bytes = kernel.bytes};
    if (found_.origin) row.made_from = refs_of(found_.origin->module(), kernel.made_from);
    if (given_.with_code) row.code = kernel.code;
    if (!is_timed_) return row;
    row.time_us = kernel.timed ? std::optional(kernel.timed->us) : std::nullopt;
    row.calls = kernel.calls;
    row.intensity = kernel.timed ? kernel.timed->intensity() : std::nullopt;
    row.winnable_us = kernel.timed ? roofline_.winnable_us(*kernel.timed) : std::nullopt;
    return row;
  }

  void add_times(const Kernel& kernel, std::vector<table::Cell>& row) const {
    const measure::TimedWork work = kernel.timed.value_or(measure::TimedWork());
    row.insert(row.end(),
               {table::cell_of(kernel.timed ? std::optional(work.us) : std::nullopt, Unit::Microseconds),
                table::cell_of(roofline_.winnable_us(work), Unit::Microseconds),
                table::cell_of(work.intensity(), Unit::Plain), std::string(roofline_.bound_of(work))});
  }

  table::Table kernel_table() const {
    table::Table table = {{"name", "kind", "launches"}};
    if (is_timed_) table.columns.insert(table.columns.end(), {"time", "winnable", "intensity", "bound"});
    table.columns.insert(table.columns.end(), {"computation", "memory", "holds", "source"});
    for (const Kernel& kernel : shown()) {
      std::vector<table::Cell> row = {kernel.name, kernel.is_library ? "library" : "generated",
                                      kernel.launches};
      if (is_timed_) add_times(kernel, row);
      const auto brief = [&](const auto& share) { return found_.lines->brief(share.first); };
      row.insert(
          row.end(),
          {table::cell_of(kernel.operations, Unit::Operations), table::cell_of(kernel.bytes, Unit::Bytes),
           kernel.made_from.empty() ? titles_of(module(), kernel.is_library ? kernel.launchers : kernel.ops)
                                    : titles_of(found_.origin->module(), kernel.made_from),
           first_few(list_of(kernel.sources, brief))});
      table.rows.push_back(std::move(row));
      table.ops.push_back(list_of(kernel.launchers, &ir::OpId::index));
    }
    if (is_timed_)
      table.plot = roofline_.plot(std::span<const measure::TimedWork>(timed_work()).first(shown().size()));
    return table;
  }

  /// A kernel's work and time are shared among its lines by their arithmetic.
  table::Table source_table() const {
    struct Line {
      std::vector<std::string> kernels;
      std::vector<uint32_t> launchers;
      std::optional<double> operations = 0;
      std::optional<double> us;
    };
    std::map<std::string, Line, decltype(&natural_less)> lines(natural_less);
    for (const Kernel& kernel : found_.all) {
      for (const auto& [text, share] :
           kernel.sources.empty() ? analysis::LineShares{{"(no source line)", 1}} : kernel.sources) {
        Line& line = lines[found_.lines->brief(text)];
        if (std::ranges::count(line.kernels, kernel.name) == 0) line.kernels.push_back(kernel.name);
        line.launchers.push_back(kernel.launchers[0].index);
        line.operations = line.operations && kernel.operations
                              ? std::optional(*line.operations + *kernel.operations * share)
                              : std::nullopt;
        if (kernel.timed) line.us = line.us.value_or(0) + kernel.timed->us * share;
      }
    }
    table::Table table = {{"source", "launches", "computation", "time", "kernels"}};
    for (const auto& [text, line] : lines) {
      table.rows.push_back({text, static_cast<int64_t>(line.launchers.size()),
                            table::cell_of(line.operations, Unit::Operations),
                            table::cell_of(line.us, Unit::Microseconds), join(line.kernels, ", ")});
      table.ops.push_back(line.launchers);
    }
    if (is_timed_ || given_.top)
      table::keep_largest(table, is_timed_ ? "time" : "computation", given_.top.value_or(0));
    return table;
  }

  const Given& given_;
  measure::Roofline roofline_;
  Stage stage_;
  workspace::Kernels found_;
  bool is_timed_ = false;
  std::vector<std::string> notes_;
};

}  // namespace

Question kernels_question() {
  return question_for<KernelsAnswer>({"kernels",
                                      "List the kernels with their ops, source lines, work and time",
                                      "torch_compile_debug --only source:model.py:42 --code",
                                      std::vector<Tab>{{"kernels", "Kernels", {}, {"by", "only"}, true}}});
}

}  // namespace irscope::questions
