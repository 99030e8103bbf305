#include "questions/tabs.h"

#include <fmt/core.h>

namespace irscope::questions {
namespace {

Tab default_tab(const Question& question) {
  Tab tab = {.name = question.name, .title = std::string(question.name), .can_colour = true};
  tab.title[0] = static_cast<char>(std::toupper(tab.title[0]));
  const Request request(question);
  for (const Option& option : request.options) {
    if (option.group.empty() && !option.names_files() && option.name() != "op")
      tab.controls.push_back(option.name());
  }
  return tab;
}

std::vector<QuestionTab> all_tabs() {
  std::vector<QuestionTab> tabs;
  for (const Question& question : all_questions()) {
    for (const Tab& tab : question.tabs ? *question.tabs : std::vector{default_tab(question)})
      tabs.push_back({tab, &question});
  }
  std::ranges::stable_sort(tabs, {}, &Tab::rank);
  return tabs;
}

}  // namespace

std::vector<const QuestionTab*> tabs_for(workspace::Workspace& workspace) {
  static const std::vector<QuestionTab> kAll = all_tabs();
  std::vector<const QuestionTab*> tabs;
  for (const QuestionTab& tab : kAll) {
    if (tab.applies == nullptr || tab.applies(workspace)) tabs.push_back(&tab);
  }
  return tabs;
}

void ask_about(const Stage& stage, Request& request) {
  request.inherit(stage.workspace->settings());
  const auto input = std::ranges::find_if(request.options, &Option::is_input);
  if (input != request.options.end()) input->set(Input{.workspace = stage.workspace, .stage = stage.index});
}

std::shared_ptr<const table::Table> table_of(const QuestionTab& tab, const Stage& stage, Arguments controls,
                                             ir::OpId selected) {
  Request request(*tab.question);
  if (request.find("op") != nullptr) {
    if (!selected) return std::make_shared<const table::Table>(table::Table{.notes = {"Select an op."}});
    controls.emplace_back("op", fmt::format("id:{}", selected.index));
  }
  // A question that takes no stage has one answer for all of them.
  std::string key = fmt::format("{} {}", tab.name, request.find("stage") != nullptr ? stage.index : 0);
  for (const auto& [name, value] : controls) key += fmt::format(" {} {}:{}", name, value.size(), value);
  return stage.workspace->tables.get(key, [&] {
    ask_about(stage, request);
    const Arguments more =
        tab.more_arguments != nullptr ? tab.more_arguments(*stage.workspace, stage.index) : Arguments();
    for (const Arguments& arguments : {tab.arguments, more, controls}) {
      for (const auto& [name, value] : arguments) request[name].set(value);
    }
    const std::unique_ptr<Answer> answer = request.ask();
    auto made = std::make_shared<table::Table>(answer->table());
    if (!tab.question->tabs) std::ranges::copy(answer->figures(), std::back_inserter(made->notes));
    made->ops.resize(made->rows.size());
    if (!made->rows.empty()) made->drop_empty_columns();
    return made;
  });
}

std::string default_colour(const Settings& settings) {
  if (!settings.runs.empty()) return "compare:verdict";
  if (!settings.losses.empty()) return "losses:effect";
  if (settings.profiles.empty()) return "";
  return settings.profiles.size() == 1 ? "profile:time" : "slowdown:time added";
}

}  // namespace irscope::questions
