#include "cli/diff_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/changes.h"

namespace irscope::cli {
namespace {

/// Annotations on more ops than this are a sweep, which its line in the summary says enough of.
constexpr size_t kSweepOps = 5;
constexpr size_t kLongLine = 120;

class DiffReport {
 public:
  DiffReport(const DiffSide& before, const DiffSide& after, const diff::Diff& diff, const Request& request,
             Console& console)
      : before_(before),
        after_(after),
        diff_(diff),
        request_(request),
        console_(console),
        mentions_(diff.changes.size()) {}

  void write_json() {
    JsonWriter json(console_.out);
    json.begin_object().field("before", before_.title).field("after", after_.title);
    json.field("verdict", diff::name_of(diff_.verdict()));
    json.field("partial", diff_.is_partial)
        .field("unseen_weights", diff_.unseen.weights)
        .field("unseen_attributes", diff_.unseen.attribute_records);
    json.key("summary").begin_array();
    for (const diff::Pattern& pattern : diff_.patterns)
      json.begin_object().field("count", pattern.count).field("pattern", pattern.text).end_object();
    write_details(diff_.boundary, json.end_array().key("boundary"));
    json.key("changes").begin_array();
    each_listed([&](const diff::Change& change) {
      write_change_fields(change.kind, refs_of(before_.module, change.before),
                          refs_of(after_.module, change.after), change.reason, change.details,
                          json.begin_object());
      if (change.twin) write_op(twin_of(change)[0], json.key("twin"));
      series::write_recipe_fields(after_.module, change, json);
      json.end_object();
    });
    json.end_array().end_object();
  }

  void write_table() {
    table::Table table = {{"kind", "before", "after", "matched by", "details", "made of"}};
    for (const diff::Detail& detail : diff_.boundary)
      table.rows.push_back({"changed", "", "", "", detail.text(), ""});
    each_listed([&](const diff::Change& change) {
      std::vector<std::string> details(change.details.size());
      std::ranges::transform(change.details, details.begin(), &diff::Detail::text);
      table.rows.push_back(
          {std::string(diff::name_of(change.kind)), ops_text(refs_of(before_.module, change.before)),
           ops_text(refs_of(after_.module, change.after)), std::string(diff::name_of(change.reason)),
           join(details, "; "), join(change.recipe(true), "; ")});
    });
    if (diff_.verdict() != diff::Verdict::Same && !verdict_text().empty()) console_.note(verdict_text());
    print_table(std::move(table), request_.style, console_);
  }

  void write_text() {
    Output& out = console_.out;
    const auto ops = [](const DiffSide& side) {
      return std::ranges::count(side.module.ops(), false, &ir::Op::is_syntax);
    };
    out << printable(fmt::format("{} → {}: {} → {}", before_.title, after_.title, with_commas(ops(before_)),
                                 counted(ops(after_), "op")))
        << "\n\n";
    for (const diff::Pattern& pattern : diff_.patterns)
      out << (pattern.is_variant ? "    " : "  ") << tinted(console_, kind_of(pattern), pattern.line())
          << "\n";
    if (std::string verdict = verdict_text(); !verdict.empty()) {
      verdict[0] = static_cast<char>(std::toupper(verdict[0]));
      out << (diff_.is_empty() ? "" : "\n") << verdict << ".\n";
    }
    if (!request_.picture.output.empty() && !request_.all) return;
    for (const diff::Pattern& pattern : diff_.patterns) {
      is_sweep_ |= pattern.is_sweep && pattern.count > kSweepOps && !request_.all;
    }
    for (const diff::Pattern& pattern : diff_.patterns) {
      if (!pattern.is_sweep || !is_sweep_) write_examples(pattern);
    }
    if (!request_.all) return;
    out << "\nunchanged\n";
    for (const diff::Change& change : diff_.changes) {
      if (change.kind == diff::Kind::Same) write_change(change);
    }
  }

 private:
  enum class Mention : uint8_t { None, Counted, Shown };

  std::string verdict_text() const { return diff::verdict_text(diff_.verdict(), diff_.unseen); }

  diff::Kind kind_of(const diff::Pattern& pattern) const {
    return pattern.changes.empty() ? diff::Kind::Changed : diff_.changes[pattern.changes[0]].kind;
  }

  Ops twin_of(const diff::Change& change) const {
    return refs_of((change.after.empty() ? after_ : before_).module, {change.twin});
  }

  /// For programs, an added or removed op is always a change by itself.
  template <class Visit>
  void each_listed(Visit visit) const {
    for (const diff::Change& change : diff_.changes) {
      if (change.reason != diff::Reason::Folded) {
        if (change.kind != diff::Kind::Same || request_.all) visit(change);
        continue;
      }
      const std::vector<ir::OpId>& ops = change.after.empty() ? change.before : change.after;
      for (size_t i = 0; i < ops.size(); ++i) {
        diff::Change part = {.kind = change.kind, .reason = change.reason};
        (change.after.empty() ? part.before : part.after).push_back(ops[i]);
        const bool is_last = i + 1 == ops.size();
        for (size_t k = i; k < change.made_of.size() && (k == i || is_last); ++k)
          part.made_of.push_back(change.made_of[k]);
        if (is_last) part.replacements = change.replacements;
        visit(part);
      }
    }
  }

  /// Each change is told once, in full, under the first pattern that it is in. One that is unlike the rest is
  /// told under its variant if it was not among the examples.
  void write_examples(const diff::Pattern& pattern) {
    std::vector<uint32_t> untold = pattern.changes;
    const Mention enough = pattern.is_variant ? Mention::Shown : Mention::Counted;
    std::erase_if(untold, [&](uint32_t index) { return mentions_[index] >= enough; });
    const size_t count = untold.size() + pattern.boundary.size();
    if (count == 0) return;
    console_.out << "\n" << tinted(console_, kind_of(pattern), pattern.line()) << "\n";
    const size_t shown = request_.all ? count : std::min(count, request_.limit);
    for (size_t i = 0; i < untold.size(); ++i) {
      mentions_[untold[i]] = i < shown ? Mention::Shown : Mention::Counted;
      if (i < shown) write_change(diff_.changes[untold[i]]);
    }
    for (size_t i = 0; i < std::min(shown, pattern.boundary.size()); ++i)
      console_.out << "  " << printable(diff_.boundary[pattern.boundary[i]].text()) << "\n";
    if (shown < count)
      console_.out << "  and " << with_commas(static_cast<int64_t>(count - shown))
                   << " more; --limit or --all lists them\n";
  }

  /// Without the constants, unless that leaves nothing.
  static Ops computing(const DiffSide& side, const std::vector<ir::OpId>& ops) {
    std::vector<ir::OpId> kept = ops;
    std::erase_if(kept, [&](ir::OpId op) { return side.module[op].kind == ir::OpKind::Constant; });
    return refs_of(side.module, kept.empty() ? ops : kept);
  }

  void write_change(const diff::Change& change) {
    std::string line =
        sides_text(refs_of(before_.module, change.before), refs_of(after_.module, change.after));
    if (line.size() > kLongLine && !request_.all)
      line = sides_text(computing(before_, change.before), computing(after_, change.after));
    if (change.twin) line += ", the same as " + ops_text(twin_of(change));
    if (!change.before.empty() && !change.after.empty())
      line += fmt::format(", matched by {}", diff::name_of(change.reason));
    console_.out << "  " << printable(line) << "\n";
    for (const diff::Detail& detail : change.details) {
      if (detail.aspect != diff::Aspect::Annotation || !is_sweep_)
        console_.out << "      " << printable(detail.text()) << "\n";
    }
    for (const std::string& recipe : change.recipe(request_.all))
      console_.out << "      " << printable(recipe) << "\n";
  }

  const DiffSide& before_;
  const DiffSide& after_;
  const diff::Diff& diff_;
  const Request& request_;
  Console& console_;
  std::vector<Mention> mentions_;  // By change.
  bool is_sweep_ = false;
};

}  // namespace

void report_diff(const DiffSide& before, const DiffSide& after, const diff::Diff& diff,
                 const Request& request, Console& console) {
  DiffReport report(before, after, diff, request, console);
  if (request.style == Style::Json) {
    report.write_json();
  } else if (request.style == Style::Text) {
    report.write_text();
  } else {
    report.write_table();
  }
}

}  // namespace irscope::cli
