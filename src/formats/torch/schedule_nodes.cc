#include "formats/torch/schedule_nodes.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "codec/python_syntax.h"

namespace irscope::formats::torch {
namespace {

std::string_view leading_name(std::string_view line) {
  return line.substr(0, python_syntax::kNameChars.skip(line));
}

/// Calls `visit` with the quoted name that follows each `mark`, and with the text before that mark.
void for_each_quoted(std::string_view line, std::string_view mark, const auto& visit) {
  for (size_t at = line.find(mark); at != std::string_view::npos; at = line.find(mark, at + 1)) {
    const size_t open = line.find('\'', at);
    if (open != std::string_view::npos) visit(leading_name(line.substr(open + 1)), line.substr(0, at));
  }
}

class ScheduleParser {
 public:
  ScheduleParser(std::string_view text, size_t begin) : text_(text), rest_(text.substr(begin)) {}

  Schedule run() {
    for (skip_blank_lines(); starts_scheduled_node(rest_); skip_blank_lines()) {
      ScheduledNode node = next_node();
      while (!rest_.empty() && contains(trim(peek()), ".snodes[")) {
        take_line(rest_);
        if (!starts_scheduled_node(rest_)) break;
        ScheduledNode member = next_node();
        if (!is_fusion_) node.members.push_back(std::move(member));
      }
      schedule_.nodes.push_back(std::move(node));
    }
    const auto absent =
        std::ranges::find_if(users_, [&](std::string_view user) { return !names_.contains(user); });
    if (absent != users_.end() && !schedule_.error)
      schedule_.error.emplace(offset(), fmt::format("the text ends before {}, which uses a buffer", *absent));
    return std::move(schedule_);
  }

 private:
  size_t offset() const { return text_.size() - rest_.size(); }
  std::string_view peek() const { return rest_.substr(0, rest_.find('\n')); }

  void skip_blank_lines() {
    while (!rest_.empty() && trim(peek()).empty()) take_line(rest_);
  }

  /// Two blank lines end a node, unless they are in the code of a Triton kernel, which is indented.
  bool is_at_end_of_node() const {
    std::string_view ahead = rest_;
    size_t blank = 0;
    for (; !ahead.empty() && trim(ahead.substr(0, ahead.find('\n'))).empty(); ++blank) take_line(ahead);
    if (ahead.empty() || starts_scheduled_node(ahead)) return true;
    const std::string_view line = take_line(ahead);
    return (contains(line, ".snodes[") && blank == 0) || (blank > 1 && !line.starts_with(' '));
  }

  ScheduledNode next_node() {
    ScheduledNode node = {.offset = offset()};
    const std::string_view heading = trim(take_line(rest_));
    node.name = leading_name(heading);
    node.kind = leading_name(heading.substr(heading.find('(') + 1));
    names_.insert(node.name);
    std::string_view field;
    bool has_outputs = false;
    while (!is_at_end_of_node()) {
      const std::string_view line = trim(take_line(rest_));
      if (line.starts_with("class ") && node.code.empty()) node.code = line;
      if (!node.code.empty()) {
        node.code = trim({node.code.begin(), rest_.begin()});
        continue;
      }
      if (leading_name(line) == node.name && line.substr(node.name.size()).starts_with('.'))
        field = line.substr(0, line.find(' ')).substr(node.name.size() + 1);
      has_outputs |= field == "outputs" && line == "]";
      read_field(field, line, node);
    }
    if (!has_outputs) schedule_.error.emplace(node.offset, fmt::format("the text ends inside {}", node.name));
    is_fusion_ = contains(peek(), fmt::format("{}.snodes[", node.name));
    return node;
  }

  void read_field(std::string_view field, std::string_view line, ScheduledNode& node) {
    const std::string_view name = leading_name(line);
    const std::string_view value = trim(line.substr(line.find('=') + 1));
    if (name.ends_with("_layout")) {
      schedule_.layouts.emplace_back(name.substr(0, name.rfind('_')), value);
    } else if (field.ends_with("met_dependencies")) {
      for_each_quoted(line, "Dep(", [&](std::string_view buffer, std::string_view before) {
        std::vector<std::string_view>& list = before.ends_with("Weak") ? node.waits_for : node.reads;
        if (std::ranges::count(list, buffer) == 0) list.push_back(buffer);
      });
    } else if (field == "outputs") {
      if (line.substr(name.size()).starts_with(": ")) node.writes.push_back({name});
      if (line.substr(name.size()).starts_with(".layout")) schedule_.layouts.emplace_back(name, value);
      if (contains(line, "node=OUTPUT") && !node.writes.empty()) node.writes.back().is_output = true;
      for_each_quoted(line, "Node(name=", [&](std::string_view user, std::string_view /*before*/) {
        users_.push_back(user);
      });
    } else if (name == node.name && field == "node.kernel") {
      node.library_call = value;
    } else if (name == node.name && field == "group.iteration") {
      node.iteration = value;
    }
  }

  std::string_view text_;
  std::string_view rest_;
  Schedule schedule_;
  std::set<std::string_view> names_;
  std::vector<std::string_view> users_;
  bool is_fusion_ = false;  // Whether members follow the node that was read last.
};

}  // namespace

bool starts_scheduled_node(std::string_view text) {
  const std::string_view heading = trim(take_line(text));
  const std::string_view name = leading_name(heading);
  if (name.empty() || !heading.substr(name.size()).starts_with(": ") || !heading.ends_with(')')) return false;
  const std::string_view next = trim(take_line(text));
  return next.starts_with(name) && next.substr(name.size()).starts_with(".writes =");
}

Schedule parse_schedule(std::string_view text, size_t begin) { return ScheduleParser(text, begin).run(); }

}  // namespace irscope::formats::torch
