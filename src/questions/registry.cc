#include "base/error.h"
#include "questions/question.h"

// Each is made by NAME_question() in NAME.cc. The help lists them in this order.
#define IRSCOPE_QUESTIONS(ADD) \
  ADD(view)                    \
  ADD(info)                    \
  ADD(draw)                    \
  ADD(find)                    \
  ADD(show)                    \
  ADD(check)                   \
  ADD(diff)                    \
  ADD(passes)                  \
  ADD(history)                 \
  ADD(stats)                   \
  ADD(memory)                  \
  ADD(streams)                 \
  ADD(kernels)                 \
  ADD(breaks)                  \
  ADD(profile)                 \
  ADD(compare)                 \
  ADD(losses)                  \
  ADD(gate)                    \
  ADD(export)

#define IRSCOPE_DECLARE_QUESTION(name) Question name##_question();
#define IRSCOPE_MAKE_QUESTION(name) name##_question(),

namespace irscope::questions {

IRSCOPE_QUESTIONS(IRSCOPE_DECLARE_QUESTION)  // NOLINT(readability-redundant-declaration)

const std::vector<Question>& all_questions() {
  static const std::vector<Question> kAll = {IRSCOPE_QUESTIONS(IRSCOPE_MAKE_QUESTION)};
  return kAll;
}

const Question& question_named(std::string_view name) {
  const auto found = std::ranges::find(all_questions(), name, &Question::name);
  if (found == all_questions().end()) throw Error("there is no question '" + std::string(name) + "'");
  return *found;
}

}  // namespace irscope::questions
