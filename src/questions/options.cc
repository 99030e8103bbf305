#include "questions/options.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace irscope::questions {
namespace {

double number_for(const Option& option, std::string_view text, bool is_whole) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> number = is_whole && !parse_int(text) ? std::nullopt : parse_double(text);
  // A NaN fails both comparisons.
  if (number && *number >= option.min && *number <= option.max) return *number;
  std::string range = std::isinf(option.min) ? "" : fmt::format(" from {} up", option.min);
  if (!std::isinf(option.max)) range += fmt::format(" to {}", option.max);
  throw Error(
      fmt::format("{}: '{}' is no {}number{}", "--" + option.name(), text, is_whole ? "whole " : "", range));
}

std::string choice_for(const Option& option, std::string_view text) {
  if (option.choices.empty()) return std::string(text);
  for (const std::string& choice : option.choices) {
    if (lower(choice) == lower(text)) return choice;
  }
  throw Error(fmt::format("--{}: '{}' is not one of {}", option.name(), text, join(option.choices, ", ")));
}

/// Stores a value in each type of target. The first value of a list replaces what the list inherited.
struct Store {
  void operator()(bool* flag) const {
    *flag = ir::is_among(lower(text), "true 1");
    if (!*flag && !ir::is_among(lower(text), "false 0"))
      throw Error(fmt::format("--{}: '{}' is neither true nor false", option.name(), text));
  }
  void operator()(size_t* number) const { *number = static_cast<size_t>(number_for(option, text, true)); }
  void operator()(std::optional<size_t>* number) const { (*this)(&number->emplace()); }
  void operator()(double* number) const { *number = number_for(option, text, false); }
  void operator()(std::optional<double>* number) const { (*this)(&number->emplace()); }
  void operator()(std::string* word) const { *word = choice_for(option, text); }
  void operator()(std::vector<std::string>* words) const {
    if (option.count == 0) words->clear();
    for (std::string_view word : option.has_commas ? split(text, ',') : std::vector{text})
      words->emplace_back(word);
  }
  void operator()(std::vector<ops::Binding>* shapes) const {
    if (option.count == 0) shapes->clear();
    shapes->push_back(ops::Binding::parse(text));
  }
  void operator()(Input* input) const { input->paths.emplace_back(text); }
  void operator()(std::vector<Input>* inputs) const { (*this)(&inputs->emplace_back()); }

  const Option& option;
  std::string_view text;
};

/// The reverse of Store.
struct Spell {
  using Values = std::vector<std::string>;

  Values operator()(const bool* flag) const { return {*flag ? "true" : "false"}; }
  Values operator()(const size_t* number) const { return {std::to_string(*number)}; }
  Values operator()(const double* number) const { return {fmt::format("{}", *number)}; }
  template <class Number>
  Values operator()(const std::optional<Number>* number) const {
    return *number ? (*this)(&**number) : Values();
  }
  Values operator()(const std::string* word) const { return {*word}; }
  Values operator()(const Values* words) const { return *words; }
  Values operator()(const std::vector<ops::Binding>* shapes) const {
    Values values;
    for (const auto& [name, dims] : *shapes)
      values.push_back(dims.empty() ? name + "=scalar" : fmt::format("{}={}", name, fmt::join(dims, "x")));
    return values;
  }
  Values operator()(const Input* /*input*/) const { return {}; }
  Values operator()(const std::vector<Input>* /*inputs*/) const { return {}; }
};

}  // namespace

std::vector<std::string> Option::values() const { return std::visit(Spell(), target); }

std::string Option::name() const {
  if (is_operand()) return lower(flags);
  const std::string_view rest = std::string_view(flags).substr(flags.find("--") + 2);
  return std::string(rest.substr(0, rest.find(',')));
}

bool Option::is_list() const {
  return most > 1 && (is_input() || std::holds_alternative<std::vector<std::string>*>(target) ||
                      std::holds_alternative<std::vector<ops::Binding>*>(target));
}

std::string_view Option::type() const {
  constexpr std::array kNames = {"flag", "int", "int",   "float", "float",
                                 "str",  "str", "shape", "graph", "graphs"};
  static_assert(kNames.size() == std::variant_size_v<Target>);
  return file != File::No ? "path" : kNames[target.index()];
}

std::string Option::text() const {
  if (const auto* word = std::get_if<std::string*>(&target)) return **word;
  if (const auto* number = std::get_if<size_t*>(&target)) return **number > 0 ? std::to_string(**number) : "";
  const auto* number = std::get_if<double*>(&target);
  return number != nullptr && std::isfinite(**number) ? fmt::format("{}", **number) : "";
}

std::vector<std::string> Option::paths() const {
  if (const auto* input = std::get_if<Input*>(&target)) return (*input)->paths;
  std::vector<std::string> all;
  if (const auto* inputs = std::get_if<std::vector<Input>*>(&target)) {
    for (const Input& input : **inputs) all.insert(all.end(), input.paths.begin(), input.paths.end());
  }
  if (file == File::No) return all;
  const auto* words = std::get_if<std::vector<std::string>*>(&target);
  return words != nullptr ? **words : std::vector{text()};
}

void Option::set(std::string_view value) {
  if (value.empty() && names_files()) {
    if (is_operand()) throw Error(flags + " is empty");
    return;
  }
  if (count >= (is_list() ? most : 1))
    throw Error(
        fmt::format("{} takes at most {}", is_operand() ? flags : "--" + name(), counted(count, "value")));
  std::visit(Store{*this, value}, target);
  ++count;
  is_given = true;
}

void Option::set(Input input) {
  if (auto* const* inputs = std::get_if<std::vector<Input>*>(&target)) {
    (*inputs)->push_back(std::move(input));
  } else {
    *std::get<Input*>(target) = std::move(input);
  }
  ++count;
  is_given = true;
}

}  // namespace irscope::questions
