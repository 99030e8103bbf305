#include "questions/diff_text.h"

#include <fmt/core.h>

namespace irscope::questions {
namespace {

/// Annotations on more ops than this are a sweep, of which the line in the summary says enough.
constexpr size_t kSweepOps = 5;
constexpr size_t kLongLine = 120;

class DiffText {
 public:
  DiffText(const StagePair& pair, const DiffListing& listing, const Printer& printer)
      : pair_(pair), given_(listing), printer_(printer), mentions_(diff_.changes.size()) {}

  void print() {
    Output& out = printer_.out;
    const auto ops = [](const ir::Module& module) {
      return std::ranges::count(module.ops(), false, &ir::Op::is_syntax);
    };
    out << printable(fmt::format("{} → {}: {} → {}", pair_.title(0), pair_.title(1),
                                 with_commas(ops(before_)), counted(ops(after_), "op")))
        << "\n\n";
    for (const diff::Pattern& pattern : diff_.patterns)
      out << (pattern.is_variant ? "    " : "  ") << printer_.tinted(kind_of(pattern), pattern.line())
          << "\n";
    if (!diff_.also.empty()) out << "  " << printable(diff_.also) << "\n";
    for (const diff::Exception& exception : diff_.exceptions) {
      out << "\n" << printable(exception.text) << ":\n";
      for (const std::string& difference : exception.differences)
        out << "  " << printable(difference) << "\n";
    }
    if (std::string verdict = diff::verdict_text(diff_.verdict(), diff_.unseen); !verdict.empty()) {
      verdict[0] = static_cast<char>(std::toupper(verdict[0]));
      out << (diff_.is_empty() ? "" : "\n") << verdict << ".\n";
    }
    if (given_.only_summary && !given_.all) return;
    for (const diff::Pattern& pattern : diff_.patterns) {
      is_sweep_ |= pattern.is_sweep && pattern.count > kSweepOps && !given_.all;
    }
    for (const diff::Pattern& pattern : diff_.patterns) {
      if (!pattern.is_sweep || !is_sweep_) print_examples(pattern);
    }
    if (!given_.all) return;
    out << "\nunchanged\n";
    for (const diff::Change& change : diff_.changes) {
      if (change.kind == diff::Kind::Same) print_change(change);
    }
  }

 private:
  enum class Mention : uint8_t { None, Counted, Shown };

  diff::Kind kind_of(const diff::Pattern& pattern) const {
    return pattern.changes.empty() ? diff::Kind::Changed : diff_.changes[pattern.changes[0]].kind;
  }

  /// Each change is told once, in full, under the first pattern that it is in. One that is unlike the rest is
  /// told under its variant if it was not among the examples.
  void print_examples(const diff::Pattern& pattern) {
    std::vector<uint32_t> untold = pattern.changes;
    const Mention enough = pattern.is_variant ? Mention::Shown : Mention::Counted;
    std::erase_if(untold, [&](uint32_t index) { return mentions_[index] >= enough; });
    const size_t count = untold.size() + pattern.boundary.size();
    if (count == 0) return;
    printer_.out << "\n" << printer_.tinted(kind_of(pattern), pattern.line()) << "\n";
    const size_t shown = given_.all ? count : std::min(count, given_.limit);
    for (size_t i = 0; i < untold.size(); ++i) {
      mentions_[untold[i]] = i < shown ? Mention::Shown : Mention::Counted;
      if (i < shown) print_change(diff_.changes[untold[i]]);
    }
    for (size_t i = 0; i < std::min(shown, pattern.boundary.size()); ++i)
      printer_.out << "  " << printable(diff_.boundary[pattern.boundary[i]].text()) << "\n";
    if (shown < count)
      printer_.out << "  and " << with_commas(static_cast<int64_t>(count - shown))
                   << " more; --limit or --all lists them\n";
  }

  /// Keeps the constants if there is nothing else.
  std::vector<OpRef> without_constants(diff::Side side, const std::vector<ir::OpId>& ops) const {
    std::vector<ir::OpId> kept = ops;
    std::erase_if(kept, [&](ir::OpId op) { return pair_.module(side)[op].kind == ir::OpKind::Constant; });
    return pair_.refs(side, kept.empty() ? ops : kept);
  }

  void print_code(diff::Kind kind, std::string_view code) {
    constexpr size_t kMostLines = 8;
    constexpr size_t kLongestLine = 400;
    const std::vector<std::string_view> lines = lines_of(code);
    const size_t shown = given_.all ? lines.size() : std::min(lines.size(), kMostLines);
    for (std::string_view line : std::span(lines).first(shown)) {
      const std::string text = elide(line, given_.all ? SIZE_MAX : kLongestLine);
      printer_.out << "        " << printer_.tinted(kind, (kind == diff::Kind::Added ? "+ " : "- ") + text)
                   << "\n";
    }
    if (shown < lines.size())
      printer_.out << "        and " << counted(lines.size() - shown, "more line") << "; --all lists them\n";
  }

  void print_change(const diff::Change& change) {
    std::string line = sides_text(pair_.refs(0, change.before), pair_.refs(1, change.after));
    if (line.size() > kLongLine && !given_.all)
      line = sides_text(without_constants(0, change.before), without_constants(1, change.after));
    if (change.twin) line += ", the same as " + ops_text({twin_of(pair_, change)});
    if (!change.before.empty() && !change.after.empty())
      line += fmt::format(", matched by {}", diff::name_of(change.reason));
    printer_.out << "  " << printable(line) << "\n";
    for (const diff::Detail& detail : change.details) {
      if (detail.aspect != diff::Aspect::Annotation || !is_sweep_)
        printer_.out << "      " << printable(detail.text()) << "\n";
      if (detail.aspect != diff::Aspect::Code) continue;
      print_code(diff::Kind::Removed, detail.before);
      print_code(diff::Kind::Added, detail.after);
    }
    for (const std::string& recipe : change.recipe(given_.all))
      printer_.out << "      " << printable(recipe) << "\n";
  }

  const StagePair& pair_;
  const ir::Module& before_ = pair_.module(0);
  const ir::Module& after_ = pair_.module(1);
  const diff::Diff& diff_ = pair_.comparison->diff;
  const DiffListing& given_;
  const Printer& printer_;
  std::vector<Mention> mentions_;  // By change.
  bool is_sweep_ = false;
};

}  // namespace

void print_diff(const StagePair& pair, const DiffListing& listing, const Printer& printer) {
  DiffText(pair, listing, printer).print();
}

OpRef twin_of(const StagePair& pair, const diff::Change& change) {
  return pair.ref(change.after.empty() ? 1 : 0, change.twin);
}

}  // namespace irscope::questions
