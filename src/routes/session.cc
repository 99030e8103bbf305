#include "routes/session.h"

#include <fmt/core.h>

namespace irscope::routes {
namespace {

TableTab tab_of(const questions::QuestionTab* tab) {
  questions::Request request(*tab->question);
  return {tab->name, tab->title, tab->can_colour, list_of(tab->controls, [&](std::string_view name) {
            const questions::Option& option = request[name];
            return Control{option.name(), option.help, option.type(), option.choices, option.text()};
          })};
}

}  // namespace

Session answer_session(const Parameters& parameters) {
  const std::string error = parameters.watcher->refresh();
  const std::shared_ptr<const workspace::Watched> watched = parameters.watcher->current();
  workspace::Workspace& workspace = *watched->workspace;
  if (parameters.number("trace") > 0) workspace.tracer().start();
  const series::Series& series = workspace.series();
  const std::vector<size_t> line = series.main_line();
  Session session = {parameters.watcher->title(),
                     series.chosen().value_or(line[0]),
                     error,
                     fmt::format("{:x}", workspace.settings().measures_stamp),
                     questions::default_colour(workspace.settings()),
                     series.notes(),
                     list_of(questions::tabs_for(workspace), tab_of)};
  for (const std::optional<series::PassRow>& row : workspace.tracer().rows()) {
    const size_t index = line[session.stages.size()];
    session.stages.push_back(
        {{series, index, row ? &*row : nullptr}, fmt::format("{:x}", watched->stage_stamps[index])});
    if (row) session.stages.back().first = row->is_first;
  }
  return session;
}

}  // namespace irscope::routes
