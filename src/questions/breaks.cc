#include "formats/graph_breaks.h"
#include "questions/question.h"

namespace irscope::questions {
namespace {

struct BreakRow {
  std::string_view kind;  ///< "graph break" or "recompilation".
  size_t count = 0;       ///< How often it happened at this line for this reason.
  std::string source;     ///< The line of the program, as "file:line".
  std::string reason;
  IRSCOPE_RECORD(BreakRow, kind, count, source, reason)
};

struct Breaks {
  std::optional<size_t> graph_breaks;  ///< Each count is null if the dump cannot tell.
  std::optional<size_t> recompilations;
  std::vector<BreakRow> rows;
  IRSCOPE_RECORD(Breaks, graph_breaks, recompilations, rows)
};

class BreaksAnswer : public Answer {
 public:
  struct Given {
    void declare(Options& options, Settings& /*settings*/) {
      options.push_back({.flags = "PATH",
                         .target = &path,
                         .help = "A log, or a folder or an archive with logs",
                         .file = Option::File::Read,
                         .is_required = true});
    }
    std::string path;
  };

  BreaksAnswer(const Given& given, Context& context) {
    const formats::GraphBreaks found = formats::read_graph_breaks(given.path);
    if (found.has_all_breaks) record_.graph_breaks = 0;
    if (found.has_all_recompilations) record_.recompilations = 0;
    std::map<std::tuple<bool, std::string, std::string>, size_t> rows;
    for (const auto& [is_recompilation, source, reason] : found.all) {
      std::optional<size_t>& total = is_recompilation ? record_.recompilations : record_.graph_breaks;
      total = total.value_or(0) + 1;
      const auto [row, is_new] = rows.try_emplace({is_recompilation, source, reason}, record_.rows.size());
      if (is_new)
        record_.rows.push_back({is_recompilation ? "recompilation" : "graph break", 0, source, reason});
      ++record_.rows[row->second].count;
    }
    if (!record_.graph_breaks || !record_.recompilations)
      context.note("assumption",
                   "a dump has these only if they were logged; `irscope record --passes` logs both kinds");
  }

  Breaks data() const { return record_; }

  table::Table table() const override {
    table::Table table = {{"kind", "count", "source", "reason"}};
    for (const BreakRow& row : record_.rows)
      table.rows.push_back({std::string(row.kind), static_cast<int64_t>(row.count), row.source, row.reason});
    return table;
  }

  void print(const Printer& printer) const override {
    const auto total = [](std::optional<size_t> count, const std::string& noun) {
      return count ? counted(*count, noun) : noun + "s: cannot tell";
    };
    printer.out << total(record_.graph_breaks, "graph break") << "; "
                << total(record_.recompilations, "recompilation") << "\n";
    for (const BreakRow& row : record_.rows) {
      printer.out << "\n"
                  << row.count << "× " << row.kind << (row.source.empty() ? "" : " at ")
                  << printable(row.source) << "\n  " << printable(row.reason) << "\n";
    }
  }

  diff::Verdict verdict() const override {
    return record_.graph_breaks || record_.recompilations ? diff::Verdict::Same : diff::Verdict::CannotTell;
  }

 private:
  Breaks record_;
};

}  // namespace

Question breaks_question() {
  return question_for<BreaksAnswer>({"breaks",
                                     "List graph breaks and recompilations, with their reasons and lines",
                                     "trace/", std::vector<Tab>()});
}

}  // namespace irscope::questions
