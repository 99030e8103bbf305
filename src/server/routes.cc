#include "server/routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "page/display_list.h"
#include "page/inspector.h"
#include "query/query.h"
#include "render/render.h"
#include "series/json.h"
#include "server/tables.h"

namespace irscope::server {
namespace {

constexpr size_t kMostHits = 200;
constexpr size_t kMostChanges = 500;
constexpr size_t kSourceLines = 400;

void answer_session(const Question& question, const std::string& title, const std::string& trouble,
                    JsonWriter& json) {
  workspace::Workspace& workspace = question.workspace();
  if (question.number("trace") > 0) workspace.tracer().start();
  const series::Series& series = workspace.series();
  const std::vector<size_t> line = series.main_line();
  const std::vector<std::optional<series::PassRow>> rows = workspace.tracer().rows();
  json.begin_object()
      .field("title", title)
      .field("start", series.chosen().value_or(line[0]))
      .field("trouble", trouble)
      .field("measures", fmt::format("{:x}", workspace.measures_stamp()))
      .field("colour", workspace::default_colour(workspace.settings()));
  json.key("notes").strings(series.notes()).key("tables").begin_array();
  for (const workspace::TableKind* it : workspace::tables_for(workspace))
    json.begin_object()
        .field("name", it->name)
        .field("title", it->title)
        .field("colours", it->can_colour)
        .end_object();
  json.end_array().key("stages").begin_array();
  for (size_t turn = 0; turn < line.size(); ++turn) {
    series::write_stage_fields(series, line[turn], json.begin_object());
    series::write_label_fields(series.stages()[line[turn]],
                               json.field("stamp", fmt::format("{:x}", workspace.stamp(line[turn]))));
    if (rows[turn]) series::write_row_fields(*rows[turn], json.field("first", rows[turn]->is_first));
    json.end_object();
  }
  json.end_array().end_object();
}

void answer_picture(const Question& question, JsonWriter& json) {
  const workspace::Drawn drawn = workspace::draw_view(question.workspace(), question.view());
  page::write_display_list(drawn.picture, drawn.legend, json.begin_object().key("picture"));
  json.key("notes").strings(drawn.notes).key("opened").begin_array();
  for (uint32_t key : drawn.opened) json.value(key);
  json.end_array().key("focus");
  if (drawn.focus.op) {
    json.begin_object().field("stage", drawn.focus.stage).field("id", drawn.focus.op.index);
    json.field("shape", drawn.focus_shape == kNone ? -1 : int64_t{drawn.focus_shape}).end_object();
  } else {
    json.null();
  }
  json.end_object();
}

/// Reads and groups a stage that the user is likely to step to next.
void answer_prepare(const Question& question, JsonWriter& json) {
  question.workspace().outline(question.view().subject);
  question.workspace().shapes(question.stage());
  json.begin_object().end_object();
}

std::string_view answer_export(const Question& question, Output& out) {
  workspace::View view = question.view();
  const series::Series& series = question.workspace().series();
  view.options.has_caption = true;
  view.options.title =
      series.stages().size() > 1 ? series.describe(view.subject.stage) : series.stages()[0].name();
  if (view.subject.base)
    view.options.title = series.describe(*view.subject.base) + " → " + view.options.title;
  const render::Theme theme =
      question.choice("theme", "light dark") == 0 ? render::Theme::light() : render::Theme::dark();
  const bool is_svg = question.choice("format", "svg png") == 0;
  const scene::Picture picture = workspace::draw_view(question.workspace(), view).picture;
  is_svg ? render::write_svg(picture, theme, out) : void(render::write_png(picture, theme, 2, out));
  return is_svg ? "image/svg+xml" : "image/png";
}

void answer_graph(const Question& question, JsonWriter& json) {
  const auto stage = question.workspace().shapes(question.stage());
  page::Inspector(stage->module(), stage->inference.types).write_graph(json);
}

void answer_op(const Question& question, JsonWriter& json) {
  const auto stage = question.workspace().shapes(question.stage());
  page::Inspector(stage->module(), stage->inference.types)
      .write_op(question.op(question.stage()), kSourceLines, json);
}

template <auto Write>
void answer_value(const Question& question, JsonWriter& json) {
  const auto stage = question.workspace().shapes(question.stage());
  (page::Inspector(stage->module(), stage->inference.types).*Write)(
      ir::ValueId(question.needed("value", stage->module().values().size())), json);
}

std::vector<ir::OpId> hits_in(const Question& question, size_t stage) {
  const std::string text = question.text("query");
  const auto open = question.workspace().stage(stage);
  if (std::vector<ir::OpId> named = query::ops_named(open->module, text); !named.empty()) return named;
  const query::Query query(text);
  if (!query.tests_types()) return query.pick(open->module);
  const auto shapes = question.workspace().shapes(stage);
  return query.pick(shapes->module(), shapes->inference.types);
}

/// In a diff, also the ops that only the base has.
void answer_search(const Question& question, JsonWriter& json) {
  size_t total = 0;
  const auto add = [&](size_t stage, const ir::Module& module, ir::OpId id) {
    if (++total <= kMostHits)
      json.begin_object()
          .field("stage", stage)
          .field("id", id.index)
          .field("name", module[id].name)
          .field("type", module[id].type)
          .end_object();
  };
  const auto stage = question.workspace().stage(question.stage());
  json.begin_object().key("ops").begin_array();
  for (ir::OpId op : hits_in(question, question.stage())) add(question.stage(), stage->module, op);
  if (question.number("base")) {
    const auto compared = question.workspace().compare(question.base(), question.stage());
    const ir::Module& before = compared->sides[0]->module;
    std::vector<bool> is_kept(before.ops().size());
    for (const diff::Change& change : compared->diff.changes) {
      if (change.kind <= diff::Kind::Changed) is_kept[change.before[0].index] = true;
    }
    for (ir::OpId op : hits_in(question, question.base())) {
      if (!is_kept[op.index]) add(question.base(), before, op);
    }
  }
  json.end_array().field("total", total).end_object();
}

void answer_changes(const Question& question, JsonWriter& json) {
  const auto compared = question.workspace().compare(question.base(), question.stage());
  page::write_patterns(compared->sides[0]->module, compared->sides[1]->module, compared->diff, kMostChanges,
                       json);
}

/// The change that one op of either stage is in.
void answer_change(const Question& question, JsonWriter& json) {
  const auto compared = question.workspace().compare(question.base(), question.stage());
  const bool is_before = question.choice("side", "after before") == 1;
  const ir::OpId op = question.op(is_before ? question.base() : question.stage());
  const auto found = std::ranges::find_if(compared->diff.changes, [&](const diff::Change& it) {
    return std::ranges::count(is_before ? it.before : it.after, op) > 0;
  });
  json.begin_object().key("change");
  found == compared->diff.changes.end()
      ? void(json.null())
      : page::write_change(compared->sides[0]->module, compared->sides[1]->module, *found, json);
  json.end_object();
}

void answer_history(const Question& question, JsonWriter& json) {
  const auto events =
      question.workspace().tracer().history(question.stage(), question.op(question.stage()).index);
  json.begin_object().key("events");
  events ? series::write_events(question.workspace().series(), *events, json) : void(json.null());
  json.end_object();
}

struct Route {
  std::string_view name;
  void (*answer)(const Question& question, JsonWriter& json);
};

constexpr auto kRoutes = std::to_array<Route>({{"picture", answer_picture},
                                               {"prepare", answer_prepare},
                                               {"graph", answer_graph},
                                               {"op", answer_op},
                                               {"value", answer_value<&page::Inspector::write_value>},
                                               {"contents", answer_value<&page::Inspector::write_contents>},
                                               {"search", answer_search},
                                               {"changes", answer_changes},
                                               {"change", answer_change},
                                               {"history", answer_history},
                                               {"table", answer_table},
                                               {"plot", answer_plot}});

}  // namespace

std::optional<std::string_view> answer(std::string_view route, const Question::Parameters& parameters,
                                       workspace::Watcher& watcher, Output& out) {
  const std::string trouble = route == "session" ? watcher.refresh() : "";
  const std::shared_ptr<workspace::Workspace> workspace = watcher.current();
  const Question question(parameters, *workspace);
  if (route == "export") return answer_export(question, out);
  JsonWriter json(out);
  if (route == "session") {
    answer_session(question, watcher.title(), trouble, json);
  } else if (const auto* found = std::ranges::find(kRoutes, route, &Route::name); found != kRoutes.end()) {
    found->answer(question, json);
  } else {
    return std::nullopt;
  }
  return "application/json";
}

}  // namespace irscope::server
