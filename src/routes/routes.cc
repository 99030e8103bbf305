#include "routes/routes.h"

#include "page/html.h"
#include "page/report.h"
#include "query/query.h"
#include "render/render.h"
#include "routes/overview.h"
#include "routes/session.h"
#include "routes/tables.h"
#include "routes/text.h"

namespace irscope::routes {
namespace {

constexpr size_t kMostHits = 200;
constexpr size_t kSourceLines = 400;

struct Focus {
  size_t stage = 0;
  uint32_t id = 0;
  int64_t shape = -1;
  IRSCOPE_RECORD(Focus, stage, id, shape)
};

struct Drawn {
  page::DisplayList picture;
  std::vector<std::string> notes;
  std::vector<uint32_t> opened;  ///< The frames that were opened to reveal the focus.
  std::vector<uint32_t> shown;   ///< The instances that were stepped to for that.
  std::optional<Focus> focus;
  IRSCOPE_RECORD(Drawn, picture, notes, opened, shown, focus)
};

Drawn answer_picture(const Parameters& parameters) {
  const workspace::Drawn drawn = workspace::draw_view(parameters.workspace(), parameters.view());
  Drawn record = {page::display_list(drawn.picture, drawn.legend), drawn.notes, drawn.revealed.opened,
                  drawn.revealed.shown};
  if (drawn.focus.op)
    record.focus = {drawn.focus.stage, drawn.focus.op.index,
                    drawn.focus_shape == kNone ? -1 : int64_t{drawn.focus_shape}};
  return record;
}

/// Reads and groups a stage that the user is likely to step to next.
Dict<bool> answer_prepare(const Parameters& parameters) {
  workspace::cached_outline(parameters.workspace(), parameters.view().subject);
  parameters.workspace().shapes(parameters.stage());
  return {};
}

std::string_view answer_export(const Parameters& parameters, Output& out) {
  workspace::View view = parameters.view();
  const series::Series& series = parameters.workspace().series();
  scene::Options& options = view.subject.options;
  options.has_caption = true;
  options.title =
      series.stages().size() > 1 ? series.describe(view.subject.stage) : series.stages()[0].name();
  if (view.subject.base) options.title = series.describe(*view.subject.base) + " → " + options.title;
  const render::Theme theme =
      parameters.choice("theme", "light dark") == 0 ? render::Theme::light() : render::Theme::dark();
  const bool is_svg = parameters.choice("format", "svg png") == 0;
  const workspace::Drawn drawn = workspace::draw_view(parameters.workspace(), view);
  if (is_svg) {
    render::write_svg(*drawn.picture, theme, out);
    return "image/svg+xml";
  }
  render::write_png(*drawn.picture, theme, 2, out);
  return "image/png";
}

/// Gives what the command of that name prints with `--json`.
void answer_question(const Parameters& parameters, Output& out) {
  const auto question =
      std::ranges::find(questions::all_questions(), parameters.text("question"), &questions::Question::name);
  if (question == questions::all_questions().end() || question->prints != questions::Question::Prints::Table)
    throw BadRequest("'question' names none that can be asked here");
  questions::Request request(*question);
  questions::ask_about({parameters.watched->workspace, parameters.stage()}, request);
  // A question about profiles or runs gets those that the viewer was opened with, as its first tab does.
  const std::vector<const questions::QuestionTab*> tabs = questions::tabs_for(parameters.workspace());
  const auto tab = std::ranges::find(tabs, &*question, &questions::QuestionTab::question);
  if (tab != tabs.end() && (*tab)->more_arguments != nullptr) {
    for (const auto& [name, value] : (*tab)->more_arguments(parameters.workspace(), parameters.stage())) {
      if (request[name].names_files()) request[name].set(value);
    }
  }
  for (const auto& [name, value] : parameters.arguments(*question)) request[name].set(value);
  request.answer([&](const questions::Answer& answer) { answer.write_json(out); });
}

/// The records point into the module, so each of these holds it until the record is written.
template <class T>
struct Held : T {
  std::shared_ptr<const workspace::Inferred> stage;
};

Held<records::Graph> answer_graph(const Parameters& parameters) {
  const auto stage = parameters.workspace().shapes(parameters.stage());
  return {records::Inspector(stage->module(), stage->inference.types).graph(parameters.function()), stage};
}

Held<records::Op> answer_op(const Parameters& parameters) {
  const auto stage = parameters.workspace().shapes(parameters.stage());
  return {records::Inspector(stage->module(), stage->inference.types)
              .op(parameters.op(parameters.stage()), kSourceLines),
          stage};
}

template <class T, T (records::Inspector::*Inspect)(ir::ValueId) const>
Held<T> answer_value(const Parameters& parameters) {
  const auto stage = parameters.workspace().shapes(parameters.stage());
  const ir::ValueId value(parameters.needed("value", stage->module().values().size()));
  return {(records::Inspector(stage->module(), stage->inference.types).*Inspect)(value), stage};
}

struct Hit : records::OpRef {
  Omittable<size_t> stage;
  Omittable<size_t> shape;  ///< An offline page knows only shapes, which need not be ops.
  IRSCOPE_RECORD(Hit, stage, id, name, type, shape)
};

struct Hits {
  std::vector<Hit> ops;
  size_t total = 0;
  IRSCOPE_RECORD(Hits, ops, total)
};

std::vector<ir::OpId> hits_in(const Parameters& parameters, size_t stage) {
  const std::string text = parameters.text("query");
  const auto open = parameters.workspace().stage(stage);
  if (std::vector<ir::OpId> named = query::ops_named(open->module, text); !named.empty()) return named;
  const query::Query query(text);
  if (!query.tests_types()) return query.pick(open->module);
  const auto shapes = parameters.workspace().shapes(stage);
  return query.pick(shapes->module(), shapes->inference.types);
}

/// In a diff, it also finds the ops that only the base has.
Hits answer_search(const Parameters& parameters) {
  Hits hits;
  const auto add = [&](size_t stage, const ir::Module& module, ir::OpId op) {
    if (++hits.total <= kMostHits) hits.ops.push_back({records::ref_of(module, op), stage});
  };
  const auto stage = parameters.workspace().stage(parameters.stage());
  std::vector<bool> is_shown(stage->module.ops().size(), !parameters.function());
  if (parameters.function()) {
    for (const scene::Part& part : scene::unfold(stage->module, parameters.function()).parts) {
      if (part.op != nullptr) is_shown[stage->module.id(*part.op).index] = true;
    }
  }
  for (ir::OpId op : hits_in(parameters, parameters.stage())) {
    if (is_shown[op.index]) add(parameters.stage(), stage->module, op);
  }
  if (parameters.number("base")) {
    const auto compared = parameters.workspace().compare(parameters.base(), parameters.stage());
    const ir::Module& before = compared->sides[0]->module;
    std::vector<bool> is_kept(before.ops().size());
    for (const diff::Change& change : compared->diff.changes) {
      if (change.kind <= diff::Kind::Changed) is_kept[change.before[0].index] = true;
    }
    for (ir::OpId op : hits_in(parameters, parameters.base())) {
      if (!is_kept[op.index]) add(parameters.base(), before, op);
    }
  }
  return hits;
}

records::Changes answer_changes(const Parameters& parameters) {
  const auto compared = parameters.workspace().compare(parameters.base(), parameters.stage());
  return records::inspect_changes(compared->sides[0]->module, compared->sides[1]->module, compared->diff);
}

struct OneChange {
  std::optional<records::Change> change;
  IRSCOPE_RECORD(OneChange, change)
};

/// Gives the change that one op of either stage is in.
OneChange answer_change(const Parameters& parameters) {
  const auto compared = parameters.workspace().compare(parameters.base(), parameters.stage());
  const bool is_before = parameters.choice("side", "after before") == 1;
  const ir::OpId op = parameters.op(is_before ? parameters.base() : parameters.stage());
  for (const diff::Change& change : compared->diff.changes) {
    if (std::ranges::count(is_before ? change.before : change.after, op) > 0)
      return {records::inspect_change(compared->sides[0]->module, compared->sides[1]->module, change)};
  }
  return {};
}

struct Events {
  std::optional<std::vector<records::Event>> events;  ///< Null until all stages have been compared.
  IRSCOPE_RECORD(Events, events)
};

Events answer_history(const Parameters& parameters) {
  const auto events =
      parameters.workspace().tracer().history(parameters.stage(), parameters.op(parameters.stage()).index);
  if (!events) return {};
  return {records::events_of(parameters.workspace().series(), *events)};
}

struct Route {
  std::string_view name;
  void (*answer)(const Parameters& parameters, JsonWriter& json);
  std::string (*describe)(Schema& schema);
};

template <auto Answer>
constexpr Route route(std::string_view name) {
  return {name, [](const Parameters& parameters, JsonWriter& json) { write_json(Answer(parameters), json); },
          [](Schema& schema) {
            return schema.type_of<std::invoke_result_t<decltype(Answer), const Parameters&>>();
          }};
}

constexpr std::array kRoutes = {
    route<answer_session>("session"),
    route<answer_picture>("picture"),
    route<answer_prepare>("prepare"),
    route<answer_graph>("graph"),
    route<answer_op>("op"),
    route<answer_value<records::Value, &records::Inspector::value>>("value"),
    route<answer_value<records::Contents, &records::Inspector::contents>>("contents"),
    route<answer_search>("search"),
    route<answer_changes>("changes"),
    route<answer_change>("change"),
    route<answer_history>("history"),
    route<answer_text>("text"),
    route<answer_overview>("overview"),
    route<answer_figures>("figures"),
    route<answer_cost>("cost"),
    route<answer_table>("table"),
    route<answer_plot>("plot")};

}  // namespace

std::optional<std::string_view> answer(std::string_view route, const Parameters::Map& parameters,
                                       workspace::Watcher& watcher, Output& out) {
  Parameters given = {parameters, &watcher, watcher.current()};
  // The comparisons of the stages do not depend on the inputs' shapes.
  if (!ir::is_among(route, "session history changes change text")) given.bind_shapes();
  if (route == "export") return answer_export(given, out);
  if (route == "ask") {
    answer_question(given, out);
  } else if (const auto found = std::ranges::find(kRoutes, route, &Route::name); found != kRoutes.end()) {
    JsonWriter json(out);
    found->answer(given, json);
  } else {
    return std::nullopt;
  }
  return "application/json";
}

Dict<std::string> describe_routes(Schema& schema) {
  schema.type_of<page::Embedded>();
  schema.type_of<page::Report>();
  return {list_of(kRoutes, [&](const Route& route) {
    return std::pair(std::string(route.name), route.describe(schema));
  })};
}

}  // namespace irscope::routes
