#include <fmt/core.h>

#include "base/error.h"
#include "formats/profiles.h"
#include "questions/pictures.h"
#include "questions/question.h"
#include "workspace/profiles.h"

namespace irscope::questions {
namespace {

using measure::Clock;
using measure::ProfileRow;

constexpr size_t kRowsByDefault = 20;
constexpr int kWikiBarLength = 15;

struct Profile {
  Omittable<std::string>
      format;  ///< This and the keys from `total_host_us` to `operators` are for one profile.
  Omittable<double> total_before_us;  ///< This, `runs_before` and `runs` are for two profiles.
  double total_us = 0;                ///< The device time of every execution, before any filter.
  Omittable<int64_t> runs_before;
  Omittable<int64_t> runs;
  Omittable<double> total_host_us;
  Omittable<Dict<double>> summary_us;
  Omittable<bool> partial;
  Omittable<std::vector<std::string>> warnings;
  Omittable<size_t> operators;
  Omittable<size_t> stage;   ///< With a graph, the stage that ran.
  Omittable<size_t> joined;  ///< With a graph, how many operators were found in it.
  /// Each has `name`, `type` and `time_us`. For one profile it also has `share`, `calls`, `ops` and the other
  /// columns, and for two `time_before_us`, `time_added_us`, `ratio` and `verdict`.
  Rows rows;
  Omittable<Rows> host_rows;
  Omittable<Rows> origins;  ///< With a whole compilation, the time charged to the ops of an earlier stage.
  IRSCOPE_RECORD(Profile, format, total_before_us, total_us, runs_before, runs, total_host_us, summary_us,
                 partial, warnings, operators, stage, joined, rows, host_rows, origins)
};

/// The flags are those of MegEngine's profile_analyze.
struct ProfileOptions {
  void declare(Options& options, Settings& settings) {
    options.push_back({.flags = "PATH",
                       .target = &path,
                       .help = "A profile",
                       .file = Option::File::Read,
                       .is_required = true});
    options.push_back({.flags = "AFTER",
                       .target = &after,
                       .help = "A later profile, to find what got slower",
                       .file = Option::File::Read});
    options.push_back({"--graph", &graph, "The graph that ran, or its whole compilation"});
    add_reading(options, settings);
    options.push_back(
        {"--stage", &stage, "Charge the time to this stage's ops (default: the first)", {}, "Reading"});
    add_top(options, top);
    for (Option option : std::vector<Option>{
             {"--type", &query.types, "Only this op type; repeatable"},
             {"--opr-name", &query.name, "Only names that start with this regular expression"},
             {"--input-dtype", &query.input_dtype, "Only ops with an input of this dtype"},
             {.flags = "--min-time",
              .target = &query.least_seconds,
              .help = "Only ops that took at least this many seconds",
              .min = -HUGE_VAL},
             {"--max-time", &query.most_seconds, "Only ops that took at most this many seconds"}})
      options.emplace_back(std::move(option)).group = "Filters";
    options.insert(options.end(),
                   {{"--order-by", &query.order_by,
                     "time, computation, memory, flops, bandwidth or opr_id; + before it ascends"},
                    {"--aggregate", &query.aggregate, "Fold rows into one", {"max", "min", "sum", "mean"}},
                    {"--aggregate-by",
                     &query.aggregate_by,
                     "Fold them into one for each of these, by their sum unless --aggregate says",
                     {"type", "scope", "source"}},
                    {"--top-end-key",
                     &end_key,
                     "With kern, take the wait before the kernel for the time",
                     {"end", "kern"}},
                    {"--copy-time", &with_copies, "Add the time of copies between devices"},
                    {"--show-host", &shows_host, "Add the table of host times"},
                    {"--print-only", &part, "Print just this part", {"summary", "device", "host", "origins"}},
                    {"--dump-only-opr", &lists_ops, "Print just each op's name, type and id"},
                    {"--confluence,--wiki", &is_for_wiki, "Print pipe tables with bars"}});
    add_scope_depth(options, query.depth);
    add_shapes(options, settings);
    plot.declare(options, "An .svg file: a chart of the rows");
  }

  std::string path;
  std::string after;
  Input graph;
  std::string stage;
  std::optional<size_t> top;
  measure::ProfileQuery query;
  std::string end_key;
  bool with_copies = false;
  bool shows_host = false;
  std::string part;
  bool lists_ops = false;
  bool is_for_wiki = false;
  OutputOptions plot;
};

void pass_on_diagnostics(const std::string& path, const ir::Profile& profile, Context& context) {
  context.warn_of_each("input", profile.warnings);
  if (profile.is_partial)
    context.diagnostics.push_back(
        {"warning", "partial", path, "the profile is partial: some of it could not be read"});
  for (const std::string& note : profile.notes) context.note("assumption", note);
}

Dict<double> summary_of(const ir::Profile& profile, bool with_copies) {
  std::vector<std::pair<std::string, double>> figures = {
      {"total device time", measure::total_us(profile, Clock::Device)}};
  if (const double host = measure::total_us(profile, Clock::Host); host > 0)
    figures.emplace_back("total host time", host);
  if (!with_copies) return {figures};
  double count = 0;
  double us = 0;
  double wait_us = 0;
  for (const ir::Timing& timing : profile.timings) {
    if (!timing.is_copy || !timing.device) continue;
    ++count;
    us += timing.device->us;
    wait_us += timing.device->wait_us.value_or(0);
  }
  count = std::max(count, 1.0);
  figures.insert(figures.end(), {{"copy time", us},
                                 {"mean copy time", us / count},
                                 {"copy wait time", wait_us},
                                 {"mean copy wait time", wait_us / count}});
  return {figures};
}

class ProfileAnswer : public Answer {
 public:
  using Given = ProfileOptions;

  ProfileAnswer(const Given& given, Context& context) : given_(given) {
    const bool needs_graph = given.query.aggregate_by == "scope" || given.query.aggregate_by == "source";
    if (!given.after.empty()) {
      if (needs_graph)
        throw Error("two profiles are compared by name or by type, and not by " + given.query.aggregate_by);
      before_ = formats::read_profile(given.path);
      pass_on_diagnostics(given.path, *before_, context);
    }
    const std::string& path = before_ ? given.after : given.path;
    if (given.graph) {
      join(given.graph, path, context);
    } else {
      timed_ =
          std::make_shared<const workspace::TimedStage>(workspace::TimedStage{formats::read_profile(path)});
      if (needs_graph && !timed_->profile.has_graph)
        throw Error(fmt::format("--aggregate-by {0}: {0}s come from a graph; give --graph",
                                given.query.aggregate_by));
      if (needs_graph) {
        join({{path}}, path, context);
      } else {
        pass_on_diagnostics(path, timed_->profile, context);
      }
    }
    if (!given.plot.path.empty()) save_plot(table_of(given.part, kRowsByDefault), given.plot, context);
  }

  Profile data() const {
    const ir::Profile& profile = timed_->profile;
    if (before_) {
      Profile record = {.total_before_us = measure::total_us(*before_, clock_of(given_.part)),
                        .total_us = measure::total_us(profile, clock_of(given_.part)),
                        .runs_before = measure::runs_in(*before_),
                        .runs = measure::runs_in(profile),
                        .rows = {table_of(given_.part, 0)}};
      table::Table& table = record.rows.table;
      const size_t after = table.column("time after");
      table.columns.emplace_back("time");
      for (std::vector<table::Cell>& row : table.rows)
        row.emplace_back(table::Figure{table::number_in(row[after]).value_or(0), table::Unit::Microseconds});
      return record;
    }
    Profile record = {.format = profile.format,
                      .total_us = measure::total_us(profile, Clock::Device),
                      .total_host_us = measure::total_us(profile, Clock::Host),
                      .summary_us = summary_of(profile, given_.with_copies),
                      .partial = profile.is_partial,
                      .warnings = profile.warnings,
                      .operators = profile.timings.size(),
                      .rows = rows_record("device")};
    if (workspace_) {
      record.stage = timed_->stage;
      record.joined = static_cast<size_t>(
          std::ranges::count_if(timed_->joined, [](const auto& timing) { return !timing.ops.empty(); }));
    }
    if (given_.shows_host || given_.part == "host") record.host_rows = rows_record("host");
    if (origin_) record.origins = Rows{table_of("origins", 0), &origin_->module, true};
    return record;
  }

  table::Table table() const override {
    if (given_.part == "summary" && !before_) return summary_table();
    if (given_.lists_ops && !before_) return op_list();
    table::Table table = table_of(given_.part, 0);
    if (!workspace_) return table;
    table.notes = timed_->profile.warnings;
    table.notes.push_back(timed_->describe(workspace_->series()));
    if (given_.part == "origins") {
      table.notes.emplace_back("each kernel's time is shared among the ops that it was made from");
    } else if (asked_ && asked_ != timed_->stage) {
      table.ops.assign(table.rows.size(),
                       {});  // They are ops of another stage than the one that is asked about.
    }
    return table;
  }

  void print(const Printer& printer) const override {
    if (before_) {
      printer.out << "One run took " << time_of_one_run(*before_) << " and takes "
                  << time_of_one_run(timed_->profile) << ".\n\n";
      print_rows(table_of(given_.part, kRowsByDefault), printer);
    } else if (given_.lists_ops) {
      for (const std::vector<table::Cell>& row : op_list().rows)
        printer.out << trim(irscope::join(list_of(row, table::cell_text), " ")) << "\n";
    } else if (!given_.part.empty()) {
      print_rows(given_.part == "summary" ? summary_table() : table_of(given_.part, kRowsByDefault), printer);
    } else {
      print_overview(printer);
    }
  }

 private:
  static Clock clock_of(std::string_view part) { return part == "host" ? Clock::Host : Clock::Device; }

  void join(const Input& graph, const std::string& path, Context& context) {
    std::vector<std::string>& profiles = context.settings.profiles;
    if (profiles.empty() || profiles.back() != path) profiles = {path};
    workspace_ = context.open(graph);
    const series::Series& series = workspace_->series();
    timed_ = workspace_->timed();
    pass_on_diagnostics(path, timed_->profile, context);
    context.read({workspace_, timed_->stage});
    context.note("join", timed_->describe(series));
    context.suggest_shapes(*timed_->shapes);
    asked_ = asked_stage(series, graph, given_.stage);
    origin_index_ = asked_.value_or(series.main_line()[0]);
    if (origin_index_ < timed_->stage && !before_) origin_ = workspace_->stage(origin_index_);
  }

  /// `top` holds unless the user gave one.
  measure::ProfileQuery query(size_t top) const {
    measure::ProfileQuery query = given_.query;
    query.until_kernel = given_.end_key == "kern";
    query.top = given_.top.value_or(top);
    return query;
  }

  std::vector<ProfileRow> rows(Clock clock) const {
    return measure::filtered_rows(timed_->profile, timed_->joined, clock, query(0));
  }

  table::Table table_of(std::string_view part, size_t top) const {
    if (part == "origins" && !origin_)
      throw Error(
          "--print-only origins: give --graph a series of stages, with the one that ran after the first");
    const Clock clock = clock_of(part);
    if (before_) return slowdown_table(clock, top);
    return measure::profile_table(arranged_rows(part, top), measure::total_us(timed_->profile, clock));
  }

  std::vector<ProfileRow> arranged_rows(std::string_view part, size_t top) const {
    std::vector<ProfileRow> found = rows(clock_of(part));
    if (part == "origins") {
      found = workspace::charged_to(*workspace_, found, timed_->stage, origin_index_);
    } else if (origin_) {
      fill_from_origins(found);
    }
    return measure::arranged(std::move(found), query(top));
  }

  /// Passes often drop the scopes and the source lines of the ops that they fuse. To group such rows, their
  /// time is charged to the ops that they were made from.
  void fill_from_origins(std::vector<ProfileRow>& found) const {
    const std::string& key = given_.query.aggregate_by;
    const auto lacking = std::ranges::stable_partition(found, [&](const ProfileRow& row) {
      return row.ops.empty() ||
             !((key == "scope" && row.scope.empty()) || (key == "source" && row.sources.empty()));
    });
    if (lacking.empty()) return;
    std::vector<ProfileRow> charged =
        workspace::charged_to(*workspace_, {lacking.begin(), lacking.end()}, timed_->stage, origin_index_);
    found.erase(lacking.begin(), lacking.end());
    for (ProfileRow& row : charged) {
      row.ops.clear();  // They are not of the stage that ran.
      found.push_back(std::move(row));
    }
  }

  Rows rows_record(std::string_view part) const {
    const std::vector<ProfileRow> found = arranged_rows(part, 0);
    const auto other_ops = [&](const ProfileRow& row) {
      return list_of(row.other_ops, [&](const std::pair<uint32_t, uint32_t>& op) {
        return ref_of(timed_->others[op.first - 1]->module, ir::OpId(op.second));
      });
    };
    return {measure::profile_table(found, measure::total_us(timed_->profile, clock_of(part))),
            workspace_ ? &timed_->shapes->module() : nullptr, true, list_of(found, other_ops)};
  }

  table::Table slowdown_table(Clock clock, size_t top) const {
    measure::ProfileQuery uncut = query(0);
    uncut.top = 0;
    const std::array sides = {measure::arranged(measure::filtered_rows(*before_, {}, clock, uncut), uncut),
                              measure::arranged(rows(clock), uncut)};
    table::Table table = measure::slowdown_table(
        sides, {measure::runs_in(*before_), measure::runs_in(timed_->profile)}, query(top).top);
    std::map<std::pair<std::string, std::string>, std::vector<uint32_t>> ops;
    for (const ProfileRow& row : sides[1])
      std::ranges::copy(row.ops, std::back_inserter(ops[{row.name, row.type}]));
    table.ops = list_of(table.rows, [&](const std::vector<table::Cell>& row) {
      return ops[{std::get<std::string>(row[0]), std::get<std::string>(row[1])}];
    });
    return table;
  }

  table::Table op_list() const {
    table::Table table = {{"name", "type", "id"}};
    for (const ProfileRow& row : measure::arranged(rows(Clock::Device), query(0)))
      table.rows.push_back({row.name, row.type, row.id ? std::to_string(*row.id) : ""});
    return table;
  }

  table::Table summary_table() const {
    table::Table table = {{"what", "time"}};
    for (const auto& [name, us] : summary_of(timed_->profile, given_.with_copies).entries)
      table.rows.push_back({name, table::Figure{us, table::Unit::Microseconds}});
    return table;
  }

  std::string time_of_one_run(const ir::Profile& profile) const {
    const int64_t runs = measure::runs_in(profile);
    return fmt::format(
        "{} (of {})",
        time_text(measure::total_us(profile, clock_of(given_.part)) / static_cast<double>(runs)),
        counted(runs, "run"));
  }

  void print_rows(table::Table table, const Printer& printer) const {
    if (!given_.is_for_wiki) {
      printer.brief_table(std::move(table));
      return;
    }
    for (std::vector<table::Cell>& row : table.rows) {
      for (table::Cell& cell : row) {
        const auto* figure = std::get_if<table::Figure>(&cell);
        if (figure != nullptr && figure->unit == table::Unit::Bar)
          cell = fmt::format("{} {:.1f}%", table::bar_of(figure->value, kWikiBarLength), 100 * figure->value);
      }
    }
    if (!table.rows.empty()) table.drop_empty_columns();
    table::write_markdown(table, printer.out);
  }

  void print_overview(const Printer& printer) const {
    const auto print_titled = [&](const std::string& title, const table::Table& table) {
      printer.out << "\n" << printable(title) << (table.rows.empty() ? ": none\n" : "\n");
      if (table.rows.empty()) return;
      if (given_.is_for_wiki) printer.out << "\n";
      print_rows(table, printer);
    };
    const table::Table device = table_of("device", kRowsByDefault);
    for (const auto& row : summary_table().rows)
      printer.out << fmt::format("{:<20}{:>10}\n", table::cell_text(row[0]), table::cell_text(row[1]));
    print_titled(fmt::format("Device time: {} of {}", counted(device.rows.size(), "row"),
                             counted(timed_->profile.timings.size(), "operator")),
                 device);
    if (given_.shows_host) print_titled("Host time", table_of("host", kRowsByDefault));
    if (origin_)
      print_titled("Charged to the ops of " + workspace_->series().describe(origin_index_),
                   table_of("origins", kRowsByDefault));
  }

  const Given& given_;
  std::optional<ir::Profile> before_;  // The earlier of two profiles.
  std::shared_ptr<const workspace::TimedStage> timed_;
  std::shared_ptr<workspace::Workspace> workspace_;  // Null without a graph.
  std::optional<size_t> asked_;
  size_t origin_index_ = 0;
  std::shared_ptr<const workspace::OpenStage>
      origin_;  // The earlier stage to whose ops the time is charged, if any.
};

/// On a stage before the one that ran, the time is charged to that stage's ops.
Arguments profile_arguments(workspace::Workspace& workspace, size_t stage) {
  return {{"path", workspace.settings().profiles.back()},
          {"print-only", stage < workspace.timed()->stage ? "origins" : "device"}};
}

Arguments slowdown_arguments(workspace::Workspace& workspace, size_t /*stage*/) {
  return {{"path", workspace.settings().profiles[0]}, {"after", workspace.settings().profiles[1]}};
}

}  // namespace

Question profile_question() {
  const auto has_one = [](workspace::Workspace& workspace) { return !workspace.settings().profiles.empty(); };
  const auto has_two = [](workspace::Workspace& workspace) {
    return workspace.settings().profiles.size() > 1;
  };
  return question_for<ProfileAnswer>(
      {"profile", "Find the slow ops in a profile, or what got slower between two",
       "profile.json --graph model.onnx --aggregate-by scope",
       std::vector<Tab>{
           {"slowdown", "Slower", {}, {}, true, -2, has_two, slowdown_arguments},
           {"profile", "Profile", {}, {"aggregate-by", "depth"}, true, -2, has_one, profile_arguments}}});
}

}  // namespace irscope::questions
