#include "workspace/aligned.h"

#include <algorithm>

#include "base/text.h"

namespace irscope::workspace {
namespace {

using Kind = AlignedRow::Kind;

/// A line on which ops start, the further lines of those ops, and then lines of no op.
struct Block {
  uint32_t begin = 0;
  uint32_t own_end = 0;
  uint32_t end = 0;
  uint32_t partner = kNone;  ///< The block of the other text that it stands beside.
  uint32_t place = kNone;    ///< For an earlier block without a partner, the later block that replaces it.
  bool has_kept_op = false;
  bool differs = false;
  std::vector<std::string> notes;
};

struct Text {
  explicit Text(const Listing& of) : listing(of), block_of_line(of.size()) {
    std::vector<bool> starts_op(listing.size());
    for (uint32_t line : listing.line_of_op) {
      if (line != kNone) starts_op[line] = true;
    }
    for (uint32_t line = 0; line < listing.size(); ++line) {
      if (starts_op[line]) blocks.push_back({line});
      if (listing.op_of_line[line] != kNone) blocks.back().own_end = line + 1;
      blocks.back().end = line + 1;
      block_of_line[line] = blocks.size() - 1;
    }
  }

  /// An op that is written nowhere counts for the first block, which holds the lines before any op.
  uint32_t block_of(ir::OpId op) const {
    return listing.line_of_op[op.index] != kNone ? block_of_line[listing.line_of_op[op.index]] : 0;
  }

  const Listing& listing;
  std::vector<Block> blocks = {{}};
  std::vector<uint32_t> block_of_line;
};

class Aligner {
 public:
  Aligner(const Listing& before, const Listing& after) : texts_{Text(before), Text(after)} {}

  std::vector<AlignedRow> run(const diff::Diff& diff) {
    pair(0, 0);
    // The op that a line is about pairs it first, and then any other that is written there.
    for (const bool by_owner : {true, false}) {
      for (const diff::Change& change : diff.changes) {
        if (change.kind <= diff::Kind::Changed && (!by_owner || is_owner(change.after[0])))
          pair(texts_[0].block_of(change.before[0]), texts_[1].block_of(change.after[0]));
      }
    }
    for (const auto& [before, after] : diff.same_syntax)
      pair(texts_[0].block_of(before), texts_[1].block_of(after));
    for (const diff::Change& change : diff.changes) note(change);
    const Buckets<> removed = place_removed();
    for (uint32_t index = 0; index <= texts_[1].blocks.size(); ++index) {
      for (uint32_t earlier : removed[index]) add_alone(0, texts_[0].blocks[earlier]);
      if (index == texts_[1].blocks.size()) break;
      const Block& block = texts_[1].blocks[index];
      if (block.partner == kNone) {
        add_alone(1, block);
      } else {
        add_pair(texts_[0].blocks[block.partner], block);
      }
    }
    return std::move(rows_);
  }

 private:
  bool is_owner(ir::OpId op) const {
    const Listing& listing = texts_[1].listing;
    return listing.line_of_op[op.index] != kNone &&
           listing.op_of_line[listing.line_of_op[op.index]] == op.index;
  }

  void pair(uint32_t before, uint32_t after) {
    Block& earlier = texts_[0].blocks[before];
    Block& later = texts_[1].blocks[after];
    if (earlier.partner != kNone || later.partner != kNone) return;
    earlier.partner = after;
    later.partner = before;
  }

  void note(const diff::Change& change) {
    for (const size_t side : {0, 1}) {
      for (ir::OpId op : side == 0 ? change.before : change.after) {
        Block& block = texts_[side].blocks[texts_[side].block_of(op)];
        block.has_kept_op |= change.kind <= diff::Kind::Changed;
        block.differs |= change.kind != diff::Kind::Same;
        if (side == 0 && !change.after.empty()) block.place = texts_[1].block_of(change.after[0]);
        if (side == 1 && op == change.after.back())
          std::ranges::transform(change.details, std::back_inserter(block.notes), &diff::Detail::text);
      }
    }
  }

  /// Lists by later block the earlier ones that go before it: those that it replaces, and those that followed
  /// the block before it.
  Buckets<> place_removed() const {
    return {texts_[1].blocks.size() + 1, [&](auto add) {
              uint32_t next = 1;
              for (uint32_t index = 0; index < texts_[0].blocks.size(); ++index) {
                const Block& block = texts_[0].blocks[index];
                if (block.partner != kNone) {
                  next = block.partner + 1;
                } else {
                  add(block.place != kNone ? std::max(block.place, 1U) : next, index);
                }
              }
            }};
  }

  void add_alone(size_t side, const Block& block) {
    const Kind lone = side == 0 ? Kind::Removed : Kind::Added;
    const Kind unchanged = block.has_kept_op ? Kind::Same : Kind::Context;
    for (uint32_t line = block.begin; line < block.end; ++line) {
      AlignedRow& row = rows_.emplace_back();
      row.lines[side] = line;
      if (line < block.own_end) row.kind = block.differs ? lone : unchanged;
      if (line == block.begin) row.note = join(block.notes, "; ");
    }
  }

  void add_side_by_side(uint32_t before, uint32_t before_end, uint32_t after, uint32_t after_end, Kind kind) {
    while (before < before_end || after < after_end)
      rows_.push_back({{before < before_end ? before++ : kNone, after < after_end ? after++ : kNone}, kind});
  }

  /// Shows which lines of a changed op differ. A line is kept if the same text comes soon on the other side.
  void add_changed(const Block& earlier, const Block& later) {
    constexpr uint32_t kFarthest = 200;
    uint32_t before = earlier.begin;
    uint32_t after = later.begin;
    const auto are_equal = [&](uint32_t a, uint32_t b) {
      return a < earlier.own_end && b < later.own_end &&
             trim(texts_[0].listing.line(a)) == trim(texts_[1].listing.line(b));
    };
    const auto next_equal = [&] {
      const uint32_t left = std::min(kFarthest, earlier.own_end - before + later.own_end - after);
      for (uint32_t distance = 0; distance < left; ++distance) {
        for (uint32_t skipped = 0; skipped <= distance; ++skipped) {
          if (are_equal(before + skipped, after + distance - skipped))
            return std::pair(before + skipped, after + distance - skipped);
        }
      }
      return std::pair(earlier.own_end, later.own_end);
    };
    while (before < earlier.own_end || after < later.own_end) {
      const auto [a, b] = next_equal();
      add_side_by_side(std::exchange(before, a), a, std::exchange(after, b), b, Kind::Changed);
      if (are_equal(a, b)) rows_.push_back({{before++, after++}, Kind::Same});
    }
  }

  void add_pair(const Block& earlier, const Block& later) {
    const size_t first = rows_.size();
    if (earlier.differs || later.differs) {
      add_changed(earlier, later);
      // A weight or a place can change while the text stays as it is.
      const std::span<AlignedRow> rows = std::span(rows_).subspan(first);
      const auto changed = std::ranges::find(rows, Kind::Changed, &AlignedRow::kind);
      if (!rows.empty()) {
        AlignedRow& row = changed != rows.end() ? *changed : rows[0];
        row.kind = Kind::Changed;
        row.note = join(later.notes, "; ");
      }
    } else {
      add_side_by_side(earlier.begin, earlier.own_end, later.begin, later.own_end,
                       later.has_kept_op ? Kind::Same : Kind::Context);
    }
    add_side_by_side(earlier.own_end, earlier.end, later.own_end, later.end, Kind::Context);
  }

  std::array<Text, 2> texts_;
  std::vector<AlignedRow> rows_;
};

}  // namespace

Aligned align(std::array<std::shared_ptr<const Listing>, 2> sides, const diff::Diff& diff) {
  std::vector<AlignedRow> rows = Aligner(*sides[0], *sides[1]).run(diff);
  return {std::move(sides), std::move(rows)};
}

}  // namespace irscope::workspace
