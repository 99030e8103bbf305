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
        is_told_(diff.changes.size()) {}

  void write_json() {
    JsonWriter json(console_.out);
    json.begin_object().field("before", before_.title).field("after", after_.title);
    json.field("partial", before_.module.is_partial() || after_.module.is_partial())
        .field("unseen_weights", diff_.unseen_weights);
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
      json.end_object();
    });
    json.end_array().end_object();
  }

  void write_table() {
    table::Table table = {{"kind", "before", "after", "matched by", "details"}};
    for (const diff::Detail& detail : diff_.boundary)
      table.rows.push_back({"changed", "", "", "", detail.text()});
    each_listed([&](const diff::Change& change) {
      std::vector<std::string> details(change.details.size());
      std::ranges::transform(change.details, details.begin(), &diff::Detail::text);
      table.rows.push_back({std::string(diff::name_of(change.kind)),
                            ops_text(refs_of(before_.module, change.before)),
                            ops_text(refs_of(after_.module, change.after)),
                            std::string(diff::name_of(change.reason)), join(details, "; ")});
    });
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
    if (diff_.is_empty()) out << "No changes.\n";
    for (const diff::Pattern& pattern : diff_.patterns)
      out << "  " << tinted(console_, kind_of(pattern), pattern.line()) << "\n";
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
      for (ir::OpId op : change.before) visit({change.kind, {op}, {}, change.reason});
      for (ir::OpId op : change.after) visit({change.kind, {}, {op}, change.reason});
    }
  }

  /// Each change is told once, in full, under the first pattern that it is in.
  void write_examples(const diff::Pattern& pattern) {
    std::vector<uint32_t> untold = pattern.changes;
    std::erase_if(untold, [&](uint32_t index) { return bool{is_told_[index]}; });
    if (untold.empty()) return;
    console_.out << "\n" << tinted(console_, kind_of(pattern), pattern.line()) << "\n";
    const size_t shown = request_.all ? untold.size() : std::min(untold.size(), request_.limit);
    for (uint32_t index : untold) is_told_[index] = true;
    for (size_t i = 0; i < shown; ++i) write_change(diff_.changes[untold[i]]);
    if (shown < untold.size())
      console_.out << "  and " << with_commas(std::ssize(untold) - static_cast<int64_t>(shown))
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
  }

  const DiffSide& before_;
  const DiffSide& after_;
  const diff::Diff& diff_;
  const Request& request_;
  Console& console_;
  std::vector<bool> is_told_;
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
