#include <fmt/core.h>

#include "base/error.h"
#include "questions/diff_lines.h"
#include "questions/diff_text.h"
#include "questions/question.h"

namespace irscope::questions {
namespace {

constexpr size_t kLinesOfContext = 2;

struct PatternCount {
  size_t count = 0;
  std::string pattern;
  IRSCOPE_RECORD(PatternCount, count, pattern)
};

/// Blocks that a pass left alone, although it fused their siblings.
struct Unfused {
  std::string text;
  size_t fused = 0;
  size_t total = 0;
  std::vector<std::string> differences;  ///< How those blocks differ from their siblings.
  std::vector<OpRef> ops;                ///< The main op of each, in the earlier graph.
  IRSCOPE_RECORD(Unfused, text, fused, total, differences, ops)
};

struct Diff {
  std::string before;
  std::string after;
  /// "same", "same structure" if some weights could not be compared, "different" or "cannot tell".
  std::string_view verdict;
  bool partial = false;
  size_t unseen_weights = 0;          ///< The weights whose contents neither side has.
  size_t unseen_attributes = 0;       ///< The ops whose attributes the text only refers to.
  std::vector<PatternCount> summary;  ///< It accounts for every op that was added, removed or moved.
  std::vector<Unfused> exceptions;
  std::vector<records::Detail> boundary;  ///< Changes to what is no op, such as an input or an output.
  LazyList<records::Change> changes;      ///< An op is in at most one.
  IRSCOPE_RECORD(Diff, before, after, verdict, partial, unseen_weights, unseen_attributes, summary,
                 exceptions, boundary, changes)
};

/// For programs, each op that was folded into a constant is a change by itself.
std::vector<diff::Change> parts_of_folding(const diff::Change& change) {
  std::vector<diff::Change> parts;
  const std::vector<ir::OpId>& ops = change.after.empty() ? change.before : change.after;
  for (size_t i = 0; i < ops.size(); ++i) {
    diff::Change& part = parts.emplace_back(diff::Change{.kind = change.kind, .reason = change.reason});
    (change.after.empty() ? part.before : part.after).push_back(ops[i]);
    const bool is_last = i + 1 == ops.size();
    for (size_t k = i; k < change.made_of.size() && (k == i || is_last); ++k)
      part.made_of.push_back(change.made_of[k]);
    if (is_last) part.replacements = change.replacements;
  }
  return parts;
}

records::Change change_in_full(const StagePair& pair, const diff::Change& change) {
  records::Change record = records::change_of(pair.module(0), pair.module(1), change);
  record.before = pair.refs(0, change.before);
  record.after = pair.refs(1, change.after);
  if (change.twin) record.twin = twin_of(pair, change);
  if (change.made_of.empty() && change.replacements.empty()) return record;
  const auto traits = [](const std::vector<diff::Trait>& all) {
    return list_of(all, [](const diff::Trait& trait) { return records::Trait{trait.key, trait.value}; });
  };
  record.made_of = list_of(change.made_of, [&](const diff::NewOp& made) {
    return records::NewOp{pair.ref(1, made.op), traits(made.operands), traits(made.attributes),
                          traits(made.results), traits(made.context)};
  });
  record.replacements = list_of(change.replacements, [](const diff::Replacement& value) {
    return records::Replacement{value.before, value.after, value.users};
  });
  return record;
}

class DiffAnswer : public Answer {
 public:
  struct Given {
    void declare(Options& options, Settings& settings) {
      options.push_back(
          {.flags = "BEFORE", .target = &before, .help = kPathHelp, .is_required = true, .most = 1});
      options.push_back({.flags = "AFTER",
                         .target = &after,
                         .help = "The later graph. Without it, BEFORE is compared with the stage before it",
                         .most = 1});
      add_reading(options, settings);
      options.push_back(
          {"--stage", &stage, "With one path: compare this stage with the one before", {}, "Reading"});
      options.push_back({.flags = "--scopes",
                         .target = &scopes,
                         .help = "With one path: compare these two scopes of one graph, such as two layers",
                         .most = 2});
      options.push_back({"--all", &listing.all, "List every change in full, and unchanged ops too"});
      options.push_back({"--limit", &listing.limit, "How many changes of each pattern to list"});
      options.push_back(
          {"--text", &as_text, "List the changed lines of the two texts, aligned by the matching"});
      add_diff_rules(options, settings);
      add_shapes(options, settings);
      picture.declare(options, {"scope", "none"});
    }
    Input before;
    Input after;
    std::string stage;
    std::vector<std::string> scopes;
    DiffListing listing;
    bool as_text = false;
    PictureOptions picture;
  };

  DiffAnswer(const Given& given, Context& context)
      : listing_(given.listing), as_text_(given.as_text), pair_(pair_for(given, context)) {
    listing_.only_summary = !given.picture.path.empty() || as_text_;
    if (!given.picture.path.empty()) pair_.save(given.picture, context);
  }

  diff::Verdict verdict() const override { return found().verdict(); }
  void print(const Printer& printer) const override {
    print_diff(pair_, listing_, printer);
    if (as_text_) print_changed_lines(pair_, listing_.all ? SIZE_MAX : kLinesOfContext, printer);
  }

  Diff data() const {
    std::vector<diff::Change> changes = listed();
    const size_t count = changes.size();
    std::vector<PatternCount> summary = list_of(found().patterns, [](const diff::Pattern& pattern) {
      return PatternCount{pattern.count, pattern.text};
    });
    if (!found().also.empty()) summary.push_back({1, found().also});
    return {pair_.title(0),
            pair_.title(1),
            diff::name_of(verdict()),
            found().is_partial,
            found().unseen.weights,
            found().unseen.attribute_records,
            std::move(summary),
            list_of(found().exceptions,
                    [&](const diff::Exception& one) {
                      return Unfused{one.text, one.fused, one.total, one.differences, pair_.refs(0, one.ops)};
                    }),
            list_of(found().boundary, records::detail_of),
            {count,
             [this, changes = std::move(changes)](size_t i) { return change_in_full(pair_, changes[i]); }}};
  }

  table::Table table() const override {
    table::Table table = {{"kind", "before", "after", "matched by", "details", "made of"}};
    for (const diff::Detail& detail : found().boundary)
      table.rows.push_back({"changed", "", "", "", detail.text(), ""});
    for (const diff::Change& change : listed()) {
      table.rows.push_back({std::string(diff::name_of(change.kind)), ops_text(pair_.refs(0, change.before)),
                            ops_text(pair_.refs(1, change.after)), std::string(diff::name_of(change.reason)),
                            join(list_of(change.details, &diff::Detail::text), "; "),
                            join(change.recipe(true), "; ")});
    }
    const std::string caveat = diff::verdict_text(verdict(), found().unseen);
    if (verdict() != diff::Verdict::Same && !caveat.empty()) table.notes.push_back(caveat);
    return table;
  }

 private:
  static StagePair pair_for(const Given& given, Context& context) {
    if (!given.picture.path.empty()) check_extension(given.picture);
    if (!given.scopes.empty() && (given.scopes.size() != 2 || given.after))
      throw Error(
          "--scopes takes one graph and two of its scopes, as in: diff model.onnx --scopes layers.6 "
          "layers.7");
    if (given.as_text && !given.scopes.empty())
      throw Error("--text compares whole stages, so it does not go with --scopes");
    const Stage first = context.open_stage(given.before, given.stage, given.after || !given.scopes.empty());
    if (!given.scopes.empty()) return {first, given.scopes, context};
    if (given.after) return {first, context.open_stage(given.after, given.stage, true), context};
    const std::vector<size_t> line = first.series().main_line();
    const auto later = std::ranges::lower_bound(line, first.index);
    if (later == line.begin()) {
      throw Error(fmt::format("{}: there is no stage before {}; give a later --stage, or two paths",
                              join(given.before.paths, ", "), first.series().describe(first.index)));
    }
    return {{first.workspace, *std::prev(later)}, first, context};
  }

  const diff::Diff& found() const { return pair_.comparison->diff; }

  std::vector<diff::Change> listed() const {
    std::vector<diff::Change> changes;
    for (const diff::Change& change : found().changes) {
      if (change.reason == diff::Reason::Folded) {
        std::ranges::move(parts_of_folding(change), std::back_inserter(changes));
      } else if (change.kind != diff::Kind::Same || listing_.all) {
        changes.push_back(change);
      }
    }
    return changes;
  }

  DiffListing listing_;
  bool as_text_;
  StagePair pair_;
};

}  // namespace

Question diff_question() {
  return question_for<DiffAnswer>({"diff", "Say what changed between two graphs, or at one stage",
                                   "dumps/ --stage 00023 -o fusion.svg", std::vector<Tab>()});
}

}  // namespace irscope::questions
