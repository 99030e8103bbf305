#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/changes.h"

namespace irscope::cli {
namespace {

void write_history(const series::Series& series, const series::History& history, Output& out) {
  JsonWriter json(out);
  write_op(history.op, json.begin_object().field("stage", history.stage).key("op"));
  write_events(series, history.events, json.key("events"));
  json.key("warnings").strings(history.warnings).end_object();
}

std::string_view event_word(const series::Event& event) {
  if (event.kind != diff::Kind::Same)
    return event.reason == diff::Reason::Folded && event.after.empty() ? "folded" : diff::name_of(event.kind);
  if (event.before.empty()) return "starts";
  return event.before[0].name != event.after[0].name ? "renamed" : "ends";
}

std::vector<std::string> remarks_on(const series::Series& series, const series::Event& event,
                                    bool with_annotations) {
  std::vector<std::string> remarks;
  std::vector<std::string> annotations;
  for (const diff::Detail& detail : event.details) {
    if (detail.aspect != diff::Aspect::Annotation || with_annotations) {
      remarks.push_back(detail.text());
    } else if (std::ranges::find(annotations, detail.key) == annotations.end()) {
      annotations.push_back(detail.key);
    }
  }
  if (!annotations.empty()) remarks.push_back("annotated: " + elide(join(annotations, ", "), 100));
  if (event.reason == diff::Reason::Folded)
    remarks.emplace_back(event.after.empty() ? "into a constant" : "in place of a constant");
  if (event.twin) remarks.push_back("a duplicate of " + ops_text({*event.twin}));
  if (event.cause)
    remarks.push_back(
        fmt::format("caused by {}: {}", series.describe(event.cause->stage), event.cause->text));
  return remarks;
}

std::string event_ops(const series::Event& event) {
  return event_word(event) == "ends" ? ops_text(event.after) : sides_text(event.before, event.after);
}

void print_history(const series::Series& series, const series::History& history, const Request& request,
                   Console& console) {
  console.out << printable(fmt::format("History of {}, from {}", ops_text({history.op}),
                                       series.describe(history.stage)))
              << "\n";
  size_t stage = SIZE_MAX;
  for (const series::Event& event : history.events) {
    if (std::exchange(stage, event.stage) != event.stage)
      console.out << "\n" << printable(series.describe(stage)) << "\n";
    console.out << "  " << tinted(console, event.kind, fmt::format("{:<10}", event_word(event)))
                << printable(event_ops(event)) << "\n";
    for (const std::string& remark : remarks_on(series, event, request.all))
      console.out << "              " << printable(remark) << "\n";
  }
}

}  // namespace

int run_history(const Request& request, Console& console) {
  const series::Series series = open_series(request.paths, request, console);
  const series::History history =
      series::trace_history(series, request.query, asked_stage(series, request), request.settings.diff,
                            std::bind_front(&Console::progress, &console));
  for (const std::string& warning : history.warnings) console.warn(warning);
  if (request.style == Style::Json) {
    write_history(series, history, console.out);
  } else if (request.style == Style::Text) {
    print_history(series, history, request, console);
  } else {
    table::Table table = {{"stage", "file", "name", "event", "ops", "details"}};
    for (const series::Event& event : history.events) {
      const series::Stage& stage = series.stages()[event.stage];
      table.rows.push_back({static_cast<int64_t>(event.stage), stage.number, stage.name(),
                            std::string(event_word(event)), event_ops(event),
                            join(remarks_on(series, event, true), "; ")});
    }
    print_table(std::move(table), request.style, console);
  }
  return 0;
}

}  // namespace irscope::cli
