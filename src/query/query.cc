#include "query/query.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ir/dataflow.h"
#include "ir/hazards.h"
#include "ir/summary.h"
#include "ops/inference.h"

namespace irscope::query {
namespace {

/// Chains through ops with many operands and users multiply; more matches than this are refused.
constexpr size_t kMaxMatches = 2'000'000;

/// Splits at spaces and at '>', which is a word of its own; quotes and brackets keep their contents together.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  int brackets = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      const size_t end = text.find('"', at + 1);
      if (end == std::string_view::npos)
        throw Error(fmt::format("the quote at column {} is not closed", at + 1));
      words.back() += text.substr(at, end - at + 1);
      at = end;
    } else if (brackets > 0 || (c != ' ' && c != '>')) {
      if (c == '[') ++brackets;
      if (c == ']' && brackets > 0) --brackets;
      words.back() += c;
    } else {
      if (c == '>') words.emplace_back(">");
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

std::vector<std::vector<Term>> steps_of(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  const bool is_chain = std::ranges::find(words, ">") != words.end();
  std::vector<std::vector<Term>> steps(1);
  for (const std::string& word : words) {
    if (word == ">") {
      steps.emplace_back();
    } else {
      steps.back().emplace_back(word, is_chain);
    }
  }
  if (std::ranges::any_of(steps, &std::vector<Term>::empty)) {
    throw Error(is_chain ? "'>' needs an op on each side; * is any op" : "it is empty");
  }
  return steps;
}

std::vector<bool> ops_passing(const ir::Module& module, Types types, const std::vector<Term>& terms) {
  std::vector<bool> passes;
  for (const ir::Op& op : module.ops()) {
    const auto names_it = [&](const Term& term) { return term.names_wrapper(module, op); };
    passes.push_back(!op.is_syntax || (ir::is_wrapper(op) && std::ranges::any_of(terms, names_it)));
  }
  for (const Term& term : terms) term.narrow(module, types, passes);
  return passes;
}

Buckets<ir::OpId> users_by_op(const ir::Module& module) {
  const Buckets<ir::Supply> supplies = ir::supplies_by_op(module);
  const Buckets<ir::OpId> writers = ir::writers_by_op(module);
  return {module.ops().size(), [&](auto add) {
            for (size_t user = 0; user < supplies.keys(); ++user) {
              for (ir::OpId writer : writers[user]) add(writer.index, ir::OpId(user));
              for (const ir::Supply& supply : supplies[user]) {
                if (supply.value && module[supply.value].op)
                  add(module[supply.value].op.index, ir::OpId(user));
              }
            }
          }};
}

std::vector<Match> extended(const std::vector<Match>& matches, const Buckets<ir::OpId>& users,
                            const std::vector<bool>& passes) {
  std::vector<Match> longer;
  for (const Match& match : matches) {
    ir::OpId previous;
    for (ir::OpId user : users[match.back().index]) {
      if (std::exchange(previous, user) == user || !passes[user.index]) continue;
      longer.push_back(match);
      longer.back().push_back(user);
    }
    if (longer.size() > kMaxMatches)
      throw Error(fmt::format("the chain has over {} matches; narrow it", with_commas(kMaxMatches)));
  }
  return longer;
}

}  // namespace

Query::Query(std::string text) : text_(std::move(text)) {
  try {
    steps_ = steps_of(text_);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the query '{}': {}", text_, error.what()));
  }
}

bool Query::tests_types() const {
  return std::ranges::any_of(
      steps_, [](const std::vector<Term>& step) { return std::ranges::any_of(step, &Term::tests_types); });
}

std::vector<Match> Query::find(const ir::Module& module, Types types) const {
  const ops::Inference inference = types.empty() && tests_types() ? ops::infer(module) : ops::Inference();
  if (types.empty()) types = inference.types;
  std::vector<Match> matches;
  if (steps_.size() > 1 || steps_[0].size() > 1 || !steps_[0][0].is_plain_text()) {
    for (const ir::Op& op : module.ops()) {
      if (op.name == text_) matches.push_back({module.id(op)});
    }
    if (!matches.empty()) return matches;
  }
  std::vector<std::vector<bool>> passes;
  passes.reserve(steps_.size());
  for (const std::vector<Term>& step : steps_) passes.push_back(ops_passing(module, types, step));
  const Buckets<ir::OpId> users = steps_.size() > 1 ? users_by_op(module) : Buckets<ir::OpId>();
  // A backward pass drops the ops from which the chain cannot be finished.
  for (size_t step = steps_.size() - 1; step-- > 0;) {
    for (size_t op = 0; op < users.keys(); ++op) {
      passes[step][op] = passes[step][op] && std::ranges::any_of(users[op], [&](ir::OpId user) {
                           return bool{passes[step + 1][user.index]};
                         });
    }
  }
  for (size_t op = 0; op < module.ops().size(); ++op) {
    if (passes[0][op]) matches.push_back({ir::OpId(op)});
  }
  for (size_t step = 1; step < steps_.size(); ++step) matches = extended(matches, users, passes[step]);
  return matches;
}

std::vector<ir::OpId> Query::pick(const ir::Module& module, Types types) const {
  std::vector<ir::OpId> ops;
  for (const Match& match : find(module, types)) ops.insert(ops.end(), match.begin(), match.end());
  std::ranges::sort(ops);
  ops.erase(std::ranges::unique(ops).begin(), ops.end());
  return ops;
}

std::string Query::hint() const {
  constexpr std::string_view kFields = "name type scope attr dtype shape layout stream source id re regex";
  for (std::string_view word : split(text_, ' ')) {
    const std::string_view field = word.substr(0, word.find(':')).substr(word.starts_with('!') ? 1 : 0);
    if (contains(word, ":") && !contains(word, "::") && !ir::is_among(field, kFields))
      return fmt::format("; '{}:' was taken as text, since the fields are: {}", field, kFields);
  }
  return {};
}

std::vector<ir::OpId> ops_named(const ir::Module& module, std::string_view name) {
  std::vector<ir::OpId> ops;
  if (name.empty()) return ops;
  for (const ir::Op& op : module.ops()) {
    if (ir::is_wrapper(op) ? ir::name_or_callee(module, module.id(op)) == name
                           : op.name == name && !op.is_syntax)
      ops.push_back(module.id(op));
  }
  if (!ops.empty()) return ops;
  for (const ir::Value& value : module.values()) {
    if (value.op && value.name == name) ops.push_back(value.op);
  }
  return ops;
}

std::vector<ir::OpId> pick_some(const ir::Module& module, const std::string& text) {
  std::vector<ir::OpId> ops = ops_named(module, text);
  if (ops.empty()) ops = Query(text).pick(module);
  if (ops.empty()) {
    throw Error(fmt::format("{}: no op matches '{}'; `irscope find` with a part of the name lists candidates",
                            module.source().path(), text));
  }
  return ops;
}

}  // namespace irscope::query
