#include <fmt/core.h>

#include "analysis/check.h"
#include "questions/question.h"

namespace irscope::questions {
namespace {

constexpr size_t kFindingsShown = 20;
constexpr size_t kSmallWeight = size_t{64} << 10;

struct Finding {
  std::string_view rule;
  std::string_view severity;  ///< "fault" or "note".
  std::string place;
  std::string message;
  std::vector<OpRef> ops;
  IRSCOPE_RECORD(Finding, rule, severity, place, message, ops)
};

struct Check {
  size_t faults = 0;
  std::vector<Finding> findings;
  std::vector<std::string> warnings;  ///< What the reader said of the file.
  IRSCOPE_RECORD(Check, faults, findings, warnings)
};

class CheckAnswer : public Answer {
 public:
  struct Given : StageOptions {
    void declare(Options& options, Settings& settings) {
      StageOptions::declare(options, settings);
      options.push_back({"--all", &all, "List every finding, however many of a kind", {}, "Text"});
      options.push_back(
          {"--skip-weights", &skips_weights, "Read no weight of more than 64 KiB", {}, "Reading"});
    }
    bool all = false;
    bool skips_weights = false;
  };

  CheckAnswer(const Given& given, Context& context) : lists_all_(given.all) {
    const std::shared_ptr<const workspace::OpenStage> open = context.read(context.open_stage(given));
    check_.warnings = open->module.warnings();
    for (const analysis::Finding& finding :
         analysis::check(open->module, given.skips_weights ? kSmallWeight : SIZE_MAX)) {
      check_.faults += finding.is_fault ? 1 : 0;
      check_.findings.push_back({finding.rule, finding.is_fault ? "fault" : "note", finding.location,
                                 finding.message, refs_of(open->module, finding.ops)});
    }
  }

  Check data() const { return check_; }
  diff::Verdict verdict() const override {
    return check_.faults > 0 ? diff::Verdict::Different : diff::Verdict::Same;
  }

  table::Table table() const override {
    table::Table table = {{"severity", "rule", "place", "message"}};
    for (const Finding& finding : check_.findings) {
      table.rows.push_back(
          {std::string(finding.severity), std::string(finding.rule), finding.place, finding.message});
      table.ops.push_back(list_of(finding.ops, &OpRef::id));
    }
    return table;
  }

  /// Prints a line for each finding as a compiler does, so that an editor can go to the place.
  void print(const Printer& printer) const override {
    std::map<std::string_view, size_t> counts;
    for (const Finding& finding : check_.findings) {
      if (++counts[finding.rule] <= kFindingsShown || lists_all_)
        printer.out << printable(fmt::format("{}: {}: {} [{}]", finding.place, finding.severity,
                                             finding.message, finding.rule))
                    << "\n";
    }
    for (const auto& [rule, count] : counts) {
      if (count > kFindingsShown && !lists_all_)
        printer.out << fmt::format("and {} more of [{}]; --all lists them\n",
                                   with_commas(static_cast<int64_t>(count - kFindingsShown)), rule);
    }
    const size_t notes = check_.findings.size() - check_.faults;
    printer.out << (check_.faults == 0 ? "No faults" : counted(check_.faults, "fault"))
                << (notes > 0 ? ", " + counted(notes, "note") : "") << ".\n";
  }

 private:
  bool lists_all_;
  Check check_;
};

}  // namespace

Question check_question() {
  return question_for<CheckAnswer>(
      {"check", "Find dangling inputs, cycles, duplicate names, dead ops, mismatched types and absurd scales",
       "model.onnx"});
}

}  // namespace irscope::questions
