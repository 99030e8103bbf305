#include "cli/grammar.h"

#include <fmt/core.h>

#include "base/error.h"
#include "cli/handover.h"

namespace irscope::cli {
namespace {

using questions::Option;

struct Usage : CLI::Formatter {
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return "Usage: " + name + " [OPTIONS]" + operands + "\n";
  }
  std::string operands;
};

void set_option(Option& option, const std::string& value) {
  try {
    option.set(value);
  } catch (const Error& error) {
    throw CLI::ValidationError(error.what());
  }
}

std::string type_name(const Option& option) {
  if (!option.choices.empty()) return "TEXT:{" + join(option.choices, ",") + "}";
  if (option.names_files()) return "PATH";
  return ir::is_among(option.type(), "int float") ? "NUMBER" : "TEXT";
}

void add_flag(CLI::App& subcommand, Option& option) {
  CLI::Option* flag = nullptr;
  if (option.type() == "flag") {
    flag = subcommand.add_flag_callback(option.flags, [&option] { option.set("true"); }, option.help);
  } else {
    const auto set_each = [&option](const CLI::results_t& values) {
      for (const std::string& value : values) set_option(option, value);
      return true;
    };
    flag = subcommand.add_option(option.flags, set_each, option.help)->type_name(type_name(option));
    flag->default_str(option.text())->required(option.is_required)->take_all();
    if (option.name() == "compare") flag->type_size(2)->type_name("EXPECTED ACTUAL");
    if (option.name() == "scopes") flag->type_size(2)->type_name("A B");
  }
  if (!option.group.empty()) flag->group(option.group);
}

/// Each operand takes one word. A list takes all that the required operands after it can spare.
void set_operands(questions::Options& options, const std::vector<std::string>& words) {
  size_t next = 0;
  size_t required = std::ranges::count_if(
      options, [](const Option& option) { return option.is_operand() && option.is_required; });
  for (Option& operand : options) {
    if (!operand.is_operand()) continue;
    if (operand.is_required && next == words.size()) throw CLI::RequiredError(operand.flags);
    required -= operand.is_required ? 1 : 0;
    if (next < words.size()) set_option(operand, words[next++]);
    while (operand.is_list() && next + required < words.size()) set_option(operand, words[next++]);
  }
  if (next < words.size())
    throw CLI::ExtrasError({words.begin() + static_cast<ptrdiff_t>(next), words.end()});
}

/// `draw` also has the spellings of MegEngine's draw_graph.
void add_draw_graph_flags(CLI::App& draw, const CLI::callback_t& add_operand) {
  draw.add_option("-i,--input", add_operand, "The same as PATH")->type_name("PATH");
  draw.get_option("--profile")->expected(0, 1);
  draw.footer("VisuTVM's flags work too: -ri FILE, or -bp FILE -ap FILE; -sn NAME, -pn PASS and -wi.\n" +
              draw.get_footer());
}

/// To draw_graph, `--profile` by itself says that the input is a profile, and a depth of 0 is no limit.
void apply_draw_graph_flags(const CLI::App& draw, questions::Request& request) {
  if (draw.count("--profile") > 0 && request["profile"].count == 0)
    request["profile"].set(request["path"].paths()[0]);
  if (draw.count("--input") > 0 && *std::get<std::optional<size_t>*>(request["depth"].target) == 0U)
    request["depth"].reset();
}

}  // namespace

Grammar::Grammar(std::string_view name) {
  app.set_version_flag("--version", "irscope " IRSCOPE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "With no command, `irscope PATH...` opens the viewer.\n"
      "A PATH is a file, a log, a folder or an archive; PATH@STAGE picks one stage of it.\n"
      "Exit status: 0 fine, 1 a difference was found, 2 trouble.");
  for (const questions::Question& question : questions::all_questions()) {
    CLI::App& subcommand = *app.add_subcommand(std::string(question.name), std::string(question.purpose));
    if (name == question.name || name == "completion") add_options(question, subcommand);
  }
  for (const auto& [python_name, purpose] : kPythonCommands)
    app.add_subcommand(python_name, purpose);  // For the help alone.
  app.add_subcommand("completion", "Print a script that makes a shell complete commands and flags")
      ->footer("Example: source <(irscope completion bash)")
      ->add_option("SHELL", shell)
      ->check(CLI::IsMember({"bash", "zsh", "fish"}))
      ->required();
  app.add_subcommand("schema", "Print every command's options and the types of its JSON, as JSON")
      ->footer("Example: irscope schema > schema.json")
      ->callback([this] { command.prints_schema = true; });
}

void Grammar::add_options(const questions::Question& question, CLI::App& subcommand) {
  subcommand.footer(fmt::format("Example: irscope {} {}\n", question.name, question.example));
  const auto request = std::make_shared<questions::Request>(question);
  const auto words = std::make_shared<std::vector<std::string>>();
  const auto usage = std::make_shared<Usage>();
  subcommand.formatter(usage);
  const auto collect = [words](const CLI::results_t& values) {
    words->insert(words->end(), values.begin(), values.end());
    return true;
  };
  for (Option& option : request->options) {
    if (!option.is_operand()) {
      add_flag(subcommand, option);
      continue;
    }
    // CLI11 only collects the words, since it cannot tell where a list ends and the next operand starts.
    CLI::Option* operand = subcommand.add_option(option.flags, collect, option.help)->type_name("");
    usage->operands += " " + (option.is_required ? option.flags : "[" + option.flags + "]") +
                       (option.is_list() ? "..." : "");
    if (option.is_list()) operand->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  }
  if (question.prints == questions::Question::Prints::Table) add_styles(subcommand);
  if (question.name == "draw") add_draw_graph_flags(subcommand, collect);
  subcommand.callback([this, &question, &subcommand, request, words] {
    set_operands(request->options, *words);
    if (question.name == "draw") apply_draw_graph_flags(subcommand, *request);
    command.question = &question;
    command.request = request;
  });
}

void Grammar::add_styles(CLI::App& subcommand) {
  const auto add = [&](const char* flag, Style style, const char* help) {
    return subcommand.add_flag_callback(flag, [this, style] { command.style = style; }, help);
  };
  CLI::Option* json = add("--json", Style::Json, "Print JSON");
  CLI::Option* csv = add("--csv", Style::Csv, "Print CSV")->excludes(json);
  add("--markdown", Style::Markdown, "Print a Markdown table")->excludes(json)->excludes(csv);
}

}  // namespace irscope::cli
