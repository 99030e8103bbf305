#include <fmt/core.h>

#include "base/error.h"
#include "formats/input.h"
#include "formats/profiles.h"
#include "gate/baseline.h"
#include "gate/judge.h"
#include "ir/summary.h"
#include "questions/junit.h"
#include "questions/question.h"

namespace irscope::questions {
namespace {

constexpr size_t kOpsNamed = 6;

struct GateFinding {
  std::string rule;              ///< The name of a total, or the text of an expectation.
  std::string_view outcome;      ///< "passes", "fails" or "unknown".
  std::optional<double> before;  ///< The figure of the baseline.
  std::optional<double> after;
  std::string message;
  std::string stage;  ///< For a series, the pass that added most beyond what it added in the baseline.
  std::vector<OpRef> baseline_ops;
  std::vector<OpRef> ops;
  IRSCOPE_RECORD(GateFinding, rule, outcome, before, after, message, stage, baseline_ops, ops)
};

struct Gate {
  bool ok = false;
  std::string_view verdict;           ///< "passes", "fails", or "cannot tell" if a figure is not known.
  std::vector<GateFinding> findings;  ///< The rules that do not pass.
  std::vector<GateFinding> passed;
  Dict<std::optional<double>> totals;  ///< Those of the new dump. One that is not whole is null.
  IRSCOPE_RECORD(Gate, ok, verdict, findings, passed, totals)
};

std::string shapes_as_flags(const std::vector<ops::Binding>& shapes) {
  return join(list_of(shapes,
                      [](const ops::Binding& shape) {
                        return shape.name + "=" +
                               join(list_of(shape.dims, [](int64_t dim) { return std::to_string(dim); }),
                                    "x");
                      }),
              " ");
}

std::string some_ops_text(std::vector<OpRef> ops) {
  const size_t count = ops.size();
  ops.resize(std::min(count, kOpsNamed));
  const std::vector<std::string> names = list_of(ops, [](const OpRef& op) { return ops_text({op}); });
  return join(names, ", ") + (count > kOpsNamed ? fmt::format(", and {} more", count - kOpsNamed) : "");
}

/// One side of the gate. A saved baseline has no stage.
struct Gated {
  std::optional<Stage> stage;
  std::shared_ptr<const workspace::OpenStage> graph;
  gate::Figures figures;

  void add_passes() {
    if (stage && figures.passes.empty()) gate::add_passes(figures, stage->series(), stage->index);
  }
};

class GateAnswer : public Answer {
 public:
  struct Given : StageOptions {
    void declare(Options& options, Settings& settings) {
      using File = Option::File;
      StageOptions::declare(options, settings);
      options.push_back({"--baseline", &baseline, "The dump to do no worse than, or a file of --save"});
      options.push_back({"--expect", &expectations,
                         "A query or a total with a bound: 'type:Attention == 12', 'peak_bytes <= 2GiB'"});
      options.push_back({"--allow", &allowances,
                         "How far a total may exceed the baseline: kernels=5%, casts=2, peak_bytes=off"});
      options.push_back({.flags = "--rules",
                         .target = &rules,
                         .help = "A TOML file of expectations, limits and allowances",
                         .file = File::Read});
      options.push_back({.flags = "--profile",
                         .target = &profile,
                         .help = "A profile of the new dump, for its time",
                         .file = File::Read});
      options.push_back({.flags = "--baseline-profile",
                         .target = &baseline_profile,
                         .help = "A profile of the baseline",
                         .file = File::Read,
                         .needs = "baseline"});
      options.push_back({.flags = "--save",
                         .target = &saved,
                         .help = "Write the figures to this file, as a baseline",
                         .file = File::Written});
      options.push_back({.flags = "--junit",
                         .target = &junit,
                         .help = "Write a report for a CI server to this file",
                         .file = File::Written});
      add_shapes(options, settings);
    }
    Input baseline;
    std::vector<std::string> expectations;
    std::vector<std::string> allowances;
    std::string rules;
    std::string profile;
    std::string baseline_profile;
    std::string saved;
    std::string junit;
  };

  GateAnswer(const Given& given, Context& context) : context_(context), given_(given) {
    if (!given.rules.empty()) rules_.read(*formats::prepared(Source::open(given.rules)));
    for (const std::string& text : given.expectations)
      rules_.expectations.push_back(gate::Expectation::parse(text));
    for (const std::string& text : given.allowances) rules_.allow(text);
    if (!given.baseline && rules_.expectations.empty() && given.saved.empty())
      throw Error("there is nothing to hold it to; give --baseline, --expect, --rules or --save");
    measure_both();
    if (given.baseline) judge_by_baseline();
    for (const gate::Expectation& expectation : rules_.expectations)
      rulings_.push_back(gate::against_expectation(expectation, new_.figures,
                                                   *new_.stage->workspace->shapes(new_.stage->index)));
    if (!given.saved.empty() || verdict() == diff::Verdict::Different) {
      old_.add_passes();
      new_.add_passes();
    }
    write(given.saved, [&](Output& out) { gate::write_baseline(new_.figures, out); });
    write(given.junit, [&](Output& out) {
      write_junit("irscope gate",
                  list_of(rulings_,
                          [&](const gate::Ruling& ruling) {
                            return JunitCase{ruling.rule, static_cast<JunitCase::Result>(ruling.outcome),
                                             join(lines_about(ruling), "; ")};
                          }),
                  out);
    });
  }

  diff::Verdict verdict() const override {
    if (count_of(gate::Outcome::Fails) > 0) return diff::Verdict::Different;
    return count_of(gate::Outcome::Unknown) > 0 ? diff::Verdict::CannotTell : diff::Verdict::Same;
  }

  Gate data() const {
    Gate record = {verdict() == diff::Verdict::Same, "passes"};
    if (!record.ok) record.verdict = verdict() == diff::Verdict::Different ? "fails" : "cannot tell";
    for (const gate::Ruling& ruling : rulings_)
      (ruling.outcome == gate::Outcome::Passes ? record.passed : record.findings)
          .push_back(finding_of(ruling));
    for (size_t total = 0; total < gate::kTotals.size(); ++total) {
      const gate::Sum& sum = new_.figures.totals[total];
      const bool is_trial = new_.figures.has_trial_shapes && gate::kTotals[total].depends_on_shapes;
      record.totals.entries.emplace_back(
          gate::kTotals[total].name,
          sum.is_measured && sum.lack.empty() && !is_trial ? std::optional(sum.value) : std::nullopt);
    }
    return record;
  }

  table::Table table() const override {
    table::Table table = {{"outcome", "rule", "baseline", "now", "details"}};
    for (const gate::Ruling& ruling : rulings_) {
      const table::Cell now = ruling.lost > 0 ? table::Cell(fmt::format("{} lost", ruling.lost))
                                              : table::cell_of(ruling.after, ruling.unit);
      table.rows.push_back({std::string(finding_of(ruling).outcome), ruling.rule,
                            table::cell_of(ruling.before, ruling.unit), now,
                            join(lines_about(ruling), "; ")});
    }
    return table;
  }

  std::string headline() const override {
    const size_t failed = count_of(gate::Outcome::Fails);
    const size_t unknown = count_of(gate::Outcome::Unknown);
    if (failed > 0)
      return fmt::format("The gate fails on {} of {}.", failed, counted(rulings_.size(), "check"));
    if (unknown > 0)
      return fmt::format("The gate cannot tell, since {} of {} could not be made.", unknown,
                         counted(rulings_.size(), "check"));
    return rulings_.empty() ? "The baseline is saved."
                            : fmt::format("The gate passes {}.", counted(rulings_.size(), "check"));
  }

  void print(const Printer& printer) const override {
    table::Table overview = table();
    overview.drop_column(overview.column("details"));
    if (!rulings_.empty()) printer.table(std::move(overview));
    for (const gate::Ruling& ruling : rulings_) {
      if (ruling.outcome == gate::Outcome::Passes) continue;
      printer.out << "\n"
                  << printable(ruling.rule) << ": " << join(list_of(lines_about(ruling), printable), "\n  ")
                  << "\n";
    }
    printer.out << (rulings_.empty() ? "" : "\n") << headline() << "\n";
  }

 private:
  size_t count_of(gate::Outcome outcome) const {
    return std::ranges::count(rulings_, outcome, &gate::Ruling::outcome);
  }

  Gated measure(const Input& input, const std::string& stage, const std::vector<ops::Binding>& shapes) {
    Gated side = {context_.open_stage(input, stage, static_cast<bool>(given_.baseline))};
    side.graph = context_.read(*side.stage);
    side.stage->workspace->shapes(side.stage->index);  // It refuses a --shape that names no input.
    side.figures = gate::measure_graph(side.graph, shapes);
    gate::add_other_graphs(side.figures, side.stage->series());
    if (side.figures.graphs > 1)
      context_.note("series", fmt::format("the totals cover all {}, and a query only the one that is used",
                                          counted(side.figures.graphs, "graph")));
    if (input.paths.size() == 1)
      side.figures.totals[gate::GraphBreaks] =
          gate::measure_graph_breaks(series::path_and_stage(input.paths[0]).first, side.graph->module);
    return side;
  }

  void measure_both() {
    std::vector<ops::Binding> shapes = context_.settings.shapes;
    const std::string path =
        given_.baseline.paths.size() == 1 && !given_.baseline.workspace ? given_.baseline.paths[0] : "";
    const bool is_file = platform::status_of(path).value_or(platform::FileStatus()).kind ==
                         platform::FileStatus::Kind::Regular;
    const std::shared_ptr<const Source> file = is_file ? Source::open(path) : nullptr;
    if (const std::optional<gate::Figures> saved = file ? gate::read_baseline(file) : std::nullopt) {
      old_.figures = *saved;
      if (!old_.figures.has_trial_shapes)
        shapes.insert(shapes.end(), old_.figures.shapes.begin(), old_.figures.shapes.end());
    } else if (given_.baseline) {
      old_ = measure(given_.baseline, "", shapes);
    }
    new_ = measure(given_.source, given_.stage, shapes);
    for (const auto& [side, profile] : {std::pair(&old_, given_.baseline_profile), {&new_, given_.profile}}) {
      if (!profile.empty())
        side->figures.totals[gate::Time] = gate::measure_time(formats::read_profile(profile));
    }
  }

  /// Gives an input with open dims the shape that it has on the other side, where the compiler has fixed it.
  static void take_shapes(Gated& open, const Gated& fixed) {
    if (!open.graph || !fixed.graph || !open.figures.has_trial_shapes || fixed.figures.has_trial_shapes ||
        open.figures.graphs > 1)
      return;
    std::vector<ops::Binding> shapes = fixed.figures.shapes;
    for (ir::ValueId id : ir::summarize(fixed.graph->module).inputs) {
      const ir::Value& input = fixed.graph->module[id];
      if (ir::element_count(input.type))
        shapes.push_back({input.name.string(), list_of(input.type->dims, &ir::Dim::size)});
    }
    gate::Figures figures = gate::measure_graph(open.graph, shapes);
    for (const gate::Total total : {gate::GraphBreaks, gate::Time})
      figures.totals[total] = open.figures.totals[total];
    open.figures = std::move(figures);
  }

  void judge_by_baseline() {
    take_shapes(old_, new_);
    take_shapes(new_, old_);
    const bool has_trial = old_.figures.has_trial_shapes || new_.figures.has_trial_shapes;
    const auto by_name = [](std::vector<ops::Binding> shapes) {
      std::ranges::sort(shapes, {}, &ops::Binding::name);
      return shapes;
    };
    if (!old_.stage && (has_trial || !old_.figures.shapes.empty()) &&
        by_name(old_.figures.shapes) != by_name(new_.figures.shapes))
      throw Error(
          fmt::format("the baseline was saved at the shapes [{}], and this dump has [{}]; save it again with "
                      "the same --shape",
                      shapes_as_flags(old_.figures.shapes), shapes_as_flags(new_.figures.shapes)));
    if (has_trial)
      context_.note("open-shapes", "both sides are measured at " + shapes_as_flags(new_.figures.shapes) +
                                       "; --shape gives an input another shape");
    gate::BaselineGraph old_graph;
    if (old_.stage) {
      comparison_ =
          new_.stage->workspace->compare(old_.stage->index, new_.stage->index, old_.stage->workspace.get());
      old_graph = {&old_.graph->module, &comparison_->diff};
    }
    rulings_ = gate::against_baseline(old_.figures, new_.figures, rules_, old_graph, new_.graph->module);
  }

  GateFinding finding_of(const gate::Ruling& ruling) const {
    constexpr std::array kOutcomes = {"passes", "unknown", "fails"};
    const bool has_blame = ruling.outcome == gate::Outcome::Fails && ruling.total;
    return {ruling.rule,
            kOutcomes[static_cast<size_t>(ruling.outcome)],
            ruling.before,
            ruling.after,
            ruling.text,
            has_blame ? gate::blamed_pass(old_.figures, new_.figures, *ruling.total) : "",
            old_.graph ? refs_of(old_.graph->module, ruling.old_ops) : std::vector<OpRef>(),
            refs_of(new_.graph->module, ruling.new_ops)};
  }

  std::vector<std::string> lines_about(const gate::Ruling& ruling) const {
    const GateFinding finding = finding_of(ruling);
    std::vector<std::string> lines = {finding.message};
    if (!finding.stage.empty()) lines.push_back("pass: " + finding.stage);
    if (!finding.baseline_ops.empty()) lines.push_back("was: " + some_ops_text(finding.baseline_ops));
    if (!finding.ops.empty()) lines.push_back("now: " + some_ops_text(finding.ops));
    return lines;
  }

  void write(const std::string& path, const std::function<void(Output&)>& fill) {
    if (path.empty()) return;
    context_.output = path;
    context_.protect({given_.rules, given_.profile, given_.baseline_profile});
    context_.protect(given_.baseline.paths);
    for (const Gated* side : {&old_, &new_}) {
      if (side->stage) context_.protect(list_of(side->stage->series().stages(), &series::Stage::path));
    }
    Output out = Output::file(path);
    fill(out);
    context_.commit(out);
  }

  Context& context_;
  const Given& given_;
  gate::Rules rules_;
  Gated old_;
  Gated new_;
  std::shared_ptr<const workspace::Comparison> comparison_;
  std::vector<gate::Ruling> rulings_;
};

}  // namespace

Question gate_question() {
  return question_for<GateAnswer>(
      {"gate", "Fail if a compilation got worse than a baseline, or misses an expectation",
       "new.onnx --baseline old.onnx --expect 'type:Attention == 12'", std::vector<Tab>()});
}

}  // namespace irscope::questions
