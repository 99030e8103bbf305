#include "cli/command_line.h"

#include <fmt/core.h>

#include <numeric>

#include "base/error.h"
#include "cli/grammar.h"

namespace irscope::cli {
namespace {

/// A bare word that is no file is more likely a mistyped command.
bool could_be_viewed(const std::string& word) {
  return word.find_first_of("/.-") != std::string::npos ||
         platform::status_of(series::path_and_stage(word).first);
}

/// The Damerau-Levenshtein distance: how many letters were added, dropped, changed, or swapped with the next.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (size_t k = 1; k <= b.size(); ++k) {
      cost[i][k] = std::min(
          {cost[i - 1][k] + 1, cost[i][k - 1] + 1, cost[i - 1][k - 1] + (a[i - 1] == b[k - 1] ? 0 : 1)});
      if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
        cost[i][k] = std::min(cost[i][k], cost[i - 2][k - 2] + 1);
    }
  }
  return cost.back().back();
}

/// The result is empty if no name is near.
std::string nearest_name(const std::string& word, const std::vector<std::string>& names) {
  std::string best;
  size_t fewest = word.size() < 6 ? 2 : 3;
  for (const std::string& name : names) {
    const size_t distance = word.size() > 2 && name.starts_with(word) ? 1 : edit_distance(lower(word), name);
    if (distance < fewest) std::tie(fewest, best) = std::tie(distance, name);
  }
  return best;
}

std::vector<std::string> command_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  return names;
}

/// Names the first argument that looks like a flag and is none of the command's. It is empty if there is
/// none.
std::string unknown_flag_text(const CLI::App& command, const std::vector<std::string>& arguments) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back(name);
  }
  for (const std::string& word : arguments) {
    if (word == "--") break;
    const std::string name = word.starts_with("--") ? word.substr(2, word.find('=') - 2) : "help";
    if (std::ranges::count(names, name) > 0) continue;
    const std::string near = nearest_name(name, names);
    return fmt::format("there is no flag --{}{}", name,
                       near.empty() ? "" : " (did you mean --" + near + "?)");
  }
  return {};
}

std::string error_text(CLI::App& app, const std::vector<std::string>& arguments,
                       const CLI::ParseError& error) {
  if (app.get_subcommands().empty()) {
    const std::string near = nearest_name(arguments[0], command_names(app));
    return fmt::format(
        "there is no command or file '{}'; {}", arguments[0],
        near.empty() ? "`irscope --help` lists the commands" : "did you mean `irscope " + near + "`?");
  }
  const CLI::App& command = *app.get_subcommands()[0];
  const std::string flag = unknown_flag_text(command, arguments);
  return fmt::format("{}; see `irscope {} --help`", flag.empty() ? error.what() : flag, command.get_name());
}

}  // namespace

Command parse_command_line(std::vector<std::string> arguments, Console& console) {
  if (arguments == std::vector<std::string>{"help"}) arguments.clear();
  const std::string first = arguments.empty() ? "" : arguments[0];
  std::optional<Grammar> grammar(first.starts_with('-') ? arguments.back() : first);  // As in `--help info`.
  if (std::ranges::count(command_names(grammar->app), first) == 0 &&
      !ir::is_among(first, "-h --help --version") && could_be_viewed(first)) {
    arguments.insert(arguments.begin(), "view");
    grammar.emplace("view");
  }
  CLI::App& app = grammar->app;
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForVersion& version) {
    console.out << version.what() << "\n";
    return {};
  } catch (const CLI::CallForHelp&) {
    console.out << app.help();
    return {};
  } catch (const CLI::ParseError& error) {
    throw Error(error_text(app, arguments, error));
  }
  if (app.get_subcommands().empty()) console.out << app.help();
  if (!grammar->shell.empty()) write_completion(app, grammar->shell, console.out);
  return grammar->command;
}

}  // namespace irscope::cli
