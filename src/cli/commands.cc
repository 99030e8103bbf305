#include "cli/commands.h"

#include <new>

#include "base/error.h"
#include "cli/command_line.h"
#include "cli/schema.h"
#include "cli/serve.h"
#include "cli/visutvm.h"

namespace irscope::cli {
namespace {

void print_table(table::Table table, Style style, questions::Context& context, Output& out) {
  // A table for programs has no room for its notes.
  for (const std::string& note : table.notes) {
    if (std::ranges::count(context.diagnostics, note, &questions::Diagnostic::message) == 0)
      context.note("table", note);
  }
  if (style == Style::Markdown && !table.rows.empty()) table.drop_empty_columns();
  (style == Style::Csv ? table::write_csv : table::write_markdown)(table, out);
}

void print_answer(const questions::Answer& answer, Style style, questions::Context& context,
                  Console& console) {
  if (style == Style::Json) {
    answer.write_json(console.out);
  } else if (style == Style::Text) {
    answer.print({console.out, console.has_colour});
  } else {
    if (style == Style::Markdown && !answer.headline().empty())
      console.out << "**" << answer.headline() << "**\n\n";
    print_table(answer.table(), style, context, console.out);
  }
}

int exit_status(diff::Verdict verdict) {
  if (verdict == diff::Verdict::CannotTell) return 2;
  return verdict == diff::Verdict::Different ? 1 : 0;
}

int ask(const Command& command, Console& console) {
  questions::Request& request = *command.request;
  request.context.progress = std::bind_front(&Console::progress, &console);
  if (command.question->name == "view") serve(request, console);
  int status = 0;
  request.answer([&](const questions::Answer& answer) {
    if (command.question->prints == questions::Question::Prints::Table)
      print_answer(answer, command.style, request.context, console);
    status = exit_status(answer.verdict());
  });
  return status;
}

}  // namespace

int run(const std::vector<std::string>& arguments, Console& console) {
  Command command;
  std::string error;
  int status = 2;
  try {
    std::vector<std::string> words = arguments;
    const bool only_draws = translate_visutvm_flags(words);
    command = parse_command_line(words, console);
    if (command.prints_schema) write_schema(console.out);
    status = command.request ? ask(command, console) : 0;
    if (only_draws && status == 1) status = 0;
    console.out.finish();
  } catch (const Error& thrown) {
    error = thrown.what();
  } catch (const std::bad_alloc&) {
    error = "out of memory";
  }
  if (command.request) console.report(command.request->context.diagnostics);
  if (error.empty()) return status;
  console.error(error);
  return 2;
}

}  // namespace irscope::cli
