#include "server/question.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace irscope::server {

std::optional<size_t> Question::number_in(const Parameters& parameters, const std::string& key,
                                          size_t limit) {
  const auto found = parameters.find(key);
  if (found == parameters.end()) return std::nullopt;
  const int64_t number = parse_int(found->second).value_or(-1);
  if (number < 0 || static_cast<size_t>(number) >= limit)
    throw BadRequest(fmt::format("'{}' must be a whole number below {}", key, limit));
  return number;
}

std::string Question::text(const std::string& key) const {
  const auto found = parameters_.find(key);
  return found != parameters_.end() ? found->second : "";
}

size_t Question::needed(const std::string& key, size_t limit) const {
  const std::optional<size_t> given = number(key, limit);
  if (!given) throw BadRequest(fmt::format("'{}' is missing", key));
  return *given;
}

size_t Question::choice(const std::string& key, std::string_view words) const {
  const std::vector<std::string_view> choices = split(words, ' ');
  const auto found = text(key).empty() ? choices.begin() : std::ranges::find(choices, text(key));
  if (found == choices.end()) throw BadRequest(fmt::format("'{}' must be one of: {}", key, words));
  return found - choices.begin();
}

size_t Question::base() const {
  if (stage("base") == stage()) throw BadRequest("'base' must be another stage than 'stage'");
  return stage("base");
}

ir::OpId Question::op(size_t stage, const std::string& key) const {
  return ir::OpId(needed(key, workspace_.stage(stage)->module.ops().size()));
}

const workspace::TableKind& Question::table(const std::string& key) const {
  for (const workspace::TableKind* kind : workspace::tables_for(workspace_)) {
    if (kind->name == text(key)) return *kind;
  }
  throw BadRequest(fmt::format("'{}' names no table", key));
}

std::vector<uint32_t> Question::keys(const std::string& key) const {
  const std::string list = text(key);
  std::vector<uint32_t> keys;
  for (std::string_view word : split(list, '.')) {
    const auto [end, error] = std::from_chars(word.begin(), word.end(), keys.emplace_back(), 36);
    if (error != std::errc() || end != word.end())
      throw BadRequest(fmt::format("'{}' must be keys of frames, between dots", key));
  }
  return keys;
}

workspace::View Question::view() const {
  using enum scene::EdgeLabels;
  workspace::View view = {.subject = {.stage = stage()},
                          .open = keys("open"),
                          .closed = keys("closed"),
                          .reveals = number("reveal") > 0};
  workspace::Subject& subject = view.subject;
  subject.expand = static_cast<scene::Expand::Mode>(choice("expand", "auto all none"));
  if (number("base")) {
    subject.base = base();
    subject.side = static_cast<workspace::Subject::Side>(choice("side", "merged before after"));
    subject.context = number("context").value_or(subject.context);
  } else if (number("around")) {
    subject.around =
        workspace_.follow(stage("around_stage"), op(stage("around_stage"), "around"), subject.stage);
    subject.radius = number("radius").value_or(subject.radius);
  }
  if (const std::string name = text("function"); !name.empty() && !subject.base) {
    const std::shared_ptr<const workspace::OpenStage> shown = workspace_.stage(subject.stage);
    const std::span<const ir::Function> functions = shown->module.functions();
    const auto found =
        std::ranges::find_if(functions, [&](const ir::Function& it) { return it.name == name; });
    if (found == functions.end())
      throw Error(fmt::format("in this stage no function '{}' stands by itself", name));
    subject.function = ir::FunctionId(found - functions.begin());
  }
  subject.by_stream = choice("group", "scope stream") == 1 && !subject.base;
  if (number("focus")) view.focus = {stage("focus_stage"), op(stage("focus_stage"), "focus")};
  if (!text("table").empty()) view.colour_table = &table("table");
  view.colour_column = text("column");
  view.options.edge_labels = std::array{Shape, Name, Both, None}[choice("labels", "shape name both none")];
  view.options.direction = static_cast<layout::Direction>(choice("direction", "down right"));
  view.options.has_caption = false;
  return view;
}

}  // namespace irscope::server
