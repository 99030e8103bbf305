// Groups graphs that have no scopes. The ops of a crowded frame are sorted topologically, so that any run of
// them is convex: no path leaves it and comes back. Runs that repeat back to back (tandem repeats) are framed
// first. If that leaves too many ops, the rest is cut into stretches where the fewest values are live.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "scene/siblings.h"
#include "scene/summary.h"

namespace irscope::scene {
namespace {

constexpr size_t kMaxPeriod = 400;
constexpr size_t kMinRun = 6;
constexpr size_t kMaxStretches = 24;
/// A frame with more connected pairs than this is too tangled to read, however few its parts.
constexpr size_t kTangled = 250;

/// `count` copies of `period` parts; a stretch has a count of one.
struct Run {
  size_t begin;
  size_t period;
  size_t count;

  size_t end() const { return begin + period * count; }
};

class RunFinder {
 public:
  /// `live[i]` counts the values that are produced before position i and used at or after it.
  RunFinder(std::vector<uint64_t> tokens, std::vector<int32_t> live)
      : tokens_(std::move(tokens)), live_(std::move(live)), is_taken_(tokens_.size()) {}

  /// Cuts all that is not `spared` into stretches, without looking for repeats.
  std::vector<Run> stretches(std::vector<bool> spared) {
    is_taken_ = std::move(spared);
    cut_the_rest(std::max<size_t>(std::count(is_taken_.begin(), is_taken_.end(), false) / (kMaxStretches / 3),
                                  kMinRun));
    return std::move(runs_);
  }

  /// Finds repeats. If much is left, also cuts all that is not `spared` into stretches.
  std::vector<Run> repeats(const std::vector<bool>& spared) {
    std::vector<Span> spans = periodic_spans();
    std::ranges::stable_sort(spans, std::greater<>(), [](const Span& s) {
      return (s.end - s.begin) / s.period * s.period - s.period;
    });
    for (const Span& span : spans) take_free_pieces(span);
    for (size_t i = 0; i < spared.size(); ++i) is_taken_[i] = is_taken_[i] || spared[i];
    const size_t left = std::count(is_taken_.begin(), is_taken_.end(), false);
    if (left + runs_.size() > kReadableBoxes)
      cut_the_rest(std::max(left / kMaxStretches, kReadableBoxes / 4));
    return std::move(runs_);
  }

 private:
  struct Span {
    size_t begin;
    size_t end;
    size_t period;
  };

  /// Finds the maximal spans in which each token equals the one a period before, each with its smallest
  /// period.
  std::vector<Span> periodic_spans() const {
    std::vector<Span> spans;
    // The end of the longest span that starts at each token.
    std::vector<uint32_t> covered_to(tokens_.size());
    for (size_t period = 1; period <= std::min(kMaxPeriod, tokens_.size() / 2); ++period) {
      for (size_t begin = 0, at = 0; at + period <= tokens_.size(); ++at) {
        if (at == begin && covered_to[begin] > at + 2 * period && begin + period < tokens_.size() &&
            period > 1) {
          at = std::max(at, skip_if_periodic(begin, covered_to[begin], period));
        }
        if (at + period < tokens_.size() && tokens_[at] == tokens_[at + period]) continue;
        if (at - begin >= period && at + period - begin >= kMinRun && covered_to[begin] < at + period) {
          covered_to[begin] = at + period;
          spans.push_back({begin, at + period, period});
        }
        begin = at + 1;
      }
    }
    return spans;
  }

  /// In a span known to repeat, a period that holds for long enough holds to its end (Fine and Wilf).
  size_t skip_if_periodic(size_t begin, size_t end, size_t period) const {
    const size_t check = std::min(end - begin - period, kMaxPeriod);
    const auto first = tokens_.begin() + static_cast<ptrdiff_t>(begin);
    return std::equal(first, first + check, first + period) ? end - period : begin;
  }

  template <class Visit>
  void each_free_piece(size_t begin, size_t end, Visit visit) {
    for (size_t at = begin; at <= end; ++at) {
      if (at < end && !is_taken_[at]) continue;
      if (at > begin) visit(begin, at);
      begin = at + 1;
    }
  }

  size_t fewest_live(size_t first, size_t last) const {
    return std::min_element(live_.begin() + first, live_.begin() + last + 1) - live_.begin();
  }

  void take(Run run) {
    std::fill(is_taken_.begin() + run.begin, is_taken_.begin() + run.end(), true);
    runs_.push_back(run);
  }

  void take_free_pieces(const Span& span) {
    each_free_piece(span.begin, span.end, [&](size_t begin, size_t end) {
      const size_t count = (end - begin) / span.period;
      if (count < 2 || count * span.period < kMinRun) return;
      take({fewest_live(begin, end - count * span.period), span.period, count});
    });
  }

  void cut_the_rest(size_t length) {
    each_free_piece(0, tokens_.size(), [&](size_t begin, size_t end) {
      while (end - begin >= kMinRun) {
        const size_t cut =
            end - begin < 2 * length ? end : fewest_live(begin + length * 2 / 3, begin + length * 3 / 2);
        take({begin, cut - begin, 1});
        begin = cut;
      }
    });
  }

  std::vector<uint64_t> tokens_;
  std::vector<int32_t> live_;
  std::vector<bool> is_taken_;
  std::vector<Run> runs_;
};

class RepeatGrouper {
 public:
  explicit RepeatGrouper(Outline& outline)
      : outline_(outline), lists_(siblings_of_frames(outline)), tokens_(outline.parts.size()) {}

  void run() {
    for (size_t i = lists_.size(); i-- > 0;) {
      for (uint32_t part : lists_[i].parts) {
        if (outline_.parts[part].op != nullptr) tokens_[part] += outline_.parts[part].op->type.hash();
        tokens_[lists_[i].frame] += mix(tokens_[part], 1);
      }
    }
    while (!lists_.empty()) {
      const Siblings siblings = std::move(lists_.back());
      lists_.pop_back();
      if (siblings.parts.size() > kReadableBoxes &&
          outline_.parts[siblings.frame].kind != Part::Kind::Gathered)
        group(siblings, /*is_last_resort=*/false);
    }
    for (const Siblings& siblings : siblings_of_frames(outline_)) {
      std::set<std::pair<uint32_t, uint32_t>> pairs;
      for (size_t i = 0; i < siblings.needs.size() && pairs.size() <= kTangled; ++i)
        pairs.insert(siblings.needs[i]);
      if (pairs.size() > kTangled && outline_.parts[siblings.frame].kind != Part::Kind::Repeat)
        group(siblings, /*is_last_resort=*/true);
    }
    add_titles();
  }

 private:
  static std::vector<int32_t> live_values(const Siblings& siblings, const std::vector<uint32_t>& row) {
    std::vector<uint32_t> position(siblings.parts.size(), kNone);
    for (size_t i = 0; i < row.size(); ++i) position[row[i]] = i;
    std::vector<uint32_t> last_use(row.size());
    for (const auto& [from, to] : siblings.needs) {
      if (position[from] != kNone && position[to] != kNone)
        last_use[position[from]] = std::max(last_use[position[from]], position[to]);
    }
    std::vector<int32_t> live(row.size() + 1);
    for (size_t i = 0; i < row.size(); ++i) {
      if (last_use[i] <= i) continue;
      ++live[i + 1];
      --live[last_use[i] + 1];
    }
    for (size_t i = 1; i < live.size(); ++i) live[i] += live[i - 1];
    return live;
  }

  /// Marks the scopes, if there are few. A named scope says more than a stretch does, so they stay visible.
  std::vector<bool> few_scopes(const Siblings& siblings, const std::vector<uint32_t>& row) const {
    std::vector<bool> is_scope(row.size());
    for (size_t i = 0; i < row.size(); ++i)
      is_scope[i] = outline_.parts[siblings.parts[row[i]]].kind == Part::Kind::Scope;
    if (static_cast<size_t>(std::count(is_scope.begin(), is_scope.end(), true)) > kMaxStretches / 2)
      is_scope.assign(row.size(), false);
    return is_scope;
  }

  void group(const Siblings& siblings, bool is_last_resort) {
    std::vector<uint32_t> row = siblings.topological_order();
    std::erase_if(row, [&](uint32_t i) { return outline_.parts[siblings.parts[i]].is_terminal(); });
    std::vector<uint64_t> tokens;
    tokens.reserve(row.size());
    for (uint32_t i : row) tokens.push_back(is_last_resort ? 0 : tokens_[siblings.parts[i]]);
    RunFinder finder(std::move(tokens), live_values(siblings, row));
    const std::vector<Run> runs = is_last_resort ? finder.stretches(few_scopes(siblings, row))
                                                 : finder.repeats(few_scopes(siblings, row));

    std::vector<uint32_t> group_of(siblings.parts.size(), kNone);
    size_t groups = 0;
    for (const Run& run : runs) {
      for (size_t i = run.begin; i < run.end(); ++i) group_of[row[i]] = groups + (i - run.begin) / run.period;
      groups += run.count;
    }
    std::vector<Siblings> pieces = siblings.split(group_of, groups);
    std::span<Siblings> rest = pieces;
    for (const Run& run : runs) {
      frame(rest.first(run.count));
      rest = rest.subspan(run.count);
    }
  }

  /// Adds one frame around all the copies, and one around each copy that has several parts.
  void frame(std::span<Siblings> copies) {
    if (copies.size() > 1) {
      Siblings all{copies[0].frame};
      for (const Siblings& copy : copies)
        all.parts.insert(all.parts.end(), copy.parts.begin(), copy.parts.end());
      enclose(outline_, all, Part::Kind::Repeat, with_commas(std::ssize(copies)) + "× ");
      untitled_.push_back(all.frame);
      for (Siblings& copy : copies) copy.frame = all.frame;
    }
    for (size_t i = 0; i < copies.size() && copies[i].parts.size() > 1; ++i) {
      const std::string title = copies.size() > 1 ? fmt::format("{} of {}", i + 1, copies.size()) : "";
      enclose(outline_, copies[i], copies.size() > 1 ? Part::Kind::Repeat : Part::Kind::Stretch, title);
      if (copies.size() == 1) untitled_.push_back(copies[i].frame);
      lists_.push_back(std::move(copies[i]));
    }
  }

  void add_titles() {
    if (untitled_.empty()) return;
    const Buckets<> children = outline_.children();
    const Buckets<> wires_into = outline_.wires_into();
    for (uint32_t frame : untitled_) {
      const uint32_t first = children[frame][0];
      const bool has_copies =
          outline_.parts[frame].kind == Part::Kind::Repeat && outline_.parts[first].is_frame;
      outline_.parts[frame].title +=
          summary_of(outline_, children, wires_into, has_copies ? first : frame).text;
    }
  }

  Outline& outline_;
  std::vector<Siblings> lists_;
  std::vector<uint32_t> untitled_;  // The frames that are to be titled by what they do.
  std::vector<uint64_t> tokens_;    // A hash for each part, of its op's type and of all that it holds.
};

}  // namespace

void group_repeats(Outline& outline) {
  if (outline.box_count() > kReadableBoxes) RepeatGrouper(outline).run();
}

}  // namespace irscope::scene
