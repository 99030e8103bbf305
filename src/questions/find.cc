#include <fmt/core.h>

#include "analysis/sources.h"
#include "ir/summary.h"
#include "query/query.h"
#include "questions/question.h"

namespace irscope::questions {
namespace {

struct FoundOp : OpRef {
  Str scope;
  std::string results;               ///< Their types.
  std::string place;                 ///< Where the op is written in the file.
  std::vector<std::string> sources;  ///< As in `show`.
  IRSCOPE_RECORD(FoundOp, id, name, type, scope, results, place, sources)
};

struct Found {
  std::vector<FoundOp> ops;
  std::vector<std::vector<uint32_t>>
      matches;  ///< The ids of the ops of each match, which are several for a chain.
  size_t stage = 0;
  IRSCOPE_RECORD(Found, ops, matches, stage)
};

class FindAnswer : public Answer {
 public:
  struct Given : StageOptions {
    void declare(Options& options, Settings& settings) {
      StageOptions::declare(options, settings);
      options.push_back(
          {.flags = "QUERY",
           .target = &query,
           .help = "Text, re:, type:, attr:, dtype:, shape:, scope:, source:, and chains with >",
           .is_required = true});
      add_shapes(options, settings);
    }
    std::string query;
  };

  FindAnswer(const Given& given, Context& context) : query_(given.query) {
    const Stage stage = context.open_stage(given);
    stage_ = stage.index;
    open_ = context.read(stage);
    if (query_.tests_types()) shapes_ = stage.workspace->shapes(stage.index);
    matches_ = query_.find(open_->module, types());
    if (matches_.empty()) {
      context.note("matches", fmt::format("nothing matches '{}'{}", query_.text(), query_.hint()));
    } else {
      context.note("matches",
                   with_commas(std::ssize(matches_)) + (matches_.size() == 1 ? " match" : " matches"));
    }
  }

  Found data() const {
    const ir::Module& module = open_->module;
    const auto describe = [&](ir::OpId id) {
      const ir::Op& op = module[id];
      return FoundOp{ref_of(module, id), op.scope, results_text(module, op, types()),
                     module.source().location(op.offset), ir::source_lines(module, id)};
    };
    return {list_of(query_.pick(module, types()), describe),
            list_of(matches_, [](const query::Match& match) { return list_of(match, &ir::OpId::index); }),
            stage_};
  }

  table::Table table() const override {
    const ir::Module& module = open_->module;
    table::Table table = {{"match", "id", "type", "name", "scope", "results", "at"}};
    for (size_t i = 0; i < matches_.size(); ++i) {
      for (ir::OpId id : matches_[i]) {
        const ir::Op& op = module[id];
        const std::string at(
            trim(module.source().location(op.offset).substr(module.source().path().size() + 1)));
        table.rows.push_back({matches_[i].size() > 1 ? std::to_string(i + 1) : "", std::to_string(id.index),
                              op.type.string(), ir::name_or_callee(module, id).string(),
                              op.name.empty() ? op.scope.string() : "", results_text(module, op, types()),
                              at});
        table.ops.push_back({id.index});
      }
    }
    analysis::add_source_column(table, module);
    return table;
  }

  void print(const Printer& printer) const override {
    if (!matches_.empty()) printer.table(table());
  }

 private:
  query::Types types() const { return shapes_ ? shapes_->inference.types : query::Types(); }

  query::Query query_;
  size_t stage_ = 0;
  std::shared_ptr<const workspace::OpenStage> open_;
  std::shared_ptr<const workspace::Inferred> shapes_;
  std::vector<query::Match> matches_;
};

}  // namespace

Question find_question() {
  return question_for<FindAnswer>(
      {"find", "List the ops that a query picks", "model.onnx 'MatMul > * > Softmax'", std::vector<Tab>()});
}

}  // namespace irscope::questions
