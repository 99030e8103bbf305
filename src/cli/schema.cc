#include "cli/schema.h"

#include "routes/routes.h"

namespace irscope::cli {
namespace {

struct OptionSchema {
  std::string name;
  std::string flags;
  std::string_view type;
  bool is_list = false;
  bool is_required = false;
  std::vector<std::string> choices;
  std::string initial;
  std::string group;
  std::string help;
  IRSCOPE_RECORD(OptionSchema, name, flags, type, is_list, is_required, choices, initial, group, help)
};

struct QuestionSchema {
  std::string_view name;
  std::string_view purpose;
  bool prints = false;
  std::string answer;
  std::vector<OptionSchema> options;
  IRSCOPE_RECORD(QuestionSchema, name, purpose, prints, answer, options)
};

struct WholeSchema {
  std::vector<QuestionSchema> questions;
  Dict<std::string> routes;
  Dict<Schema::Entry> records;
  IRSCOPE_RECORD(WholeSchema, questions, routes, records)
};

OptionSchema schema_of(const questions::Option& option) {
  return {option.name(),  option.flags,  option.type(), option.is_list(), option.is_required,
          option.choices, option.text(), option.group,  option.help};
}

}  // namespace

void write_schema(Output& out) {
  Schema schema;
  schema.type_of<questions::Diagnostic>();
  WholeSchema whole = {.routes = routes::describe_routes(schema)};
  for (const questions::Question& question : questions::all_questions()) {
    whole.questions.push_back(
        {question.name, question.purpose, question.prints == questions::Question::Prints::Table,
         question.describe(schema), list_of(questions::Request(question).options, schema_of)});
  }
  whole.records = {{schema.records.begin(), schema.records.end()}};
  write_json(whole, out);
}

}  // namespace irscope::cli
