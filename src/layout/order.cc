// Crossing reduction: barycentre sweeps and swaps of neighbours, from two depth-first starts.
//
// A deep graph improves in one place while it worsens in another, so "keep the best sweep" wastes most of the
// work. Instead, wherever a row is the same in the new order and the best one, the stretches between such
// rows are independent, and each is kept or dropped by itself.

#include <algorithm>
#include <array>
#include <numeric>

#include "layout/layers.h"

namespace irscope::layout {
namespace {

/// Sweeps are limited to about this many visits of an arc, and to between 2 and 12 from each start.
constexpr size_t kSweepBudget = 400'000;

class Orderer {
 public:
  explicit Orderer(Layers& layers) : layers_(layers), rows_(layers.rows), ranks_(rows_.keys()) {
    for (Side side : {Above, Below}) {
      first_slot_[side].resize(layers.cells.size());
      ends_[side] = Buckets<End>(layers.cells.size(), [&](auto add) {
        for (uint32_t cell = 0; cell < layers.cells.size(); ++cell) {
          for (uint32_t index : (side == Above ? layers.arcs_above : layers.arcs_below)[cell]) {
            const Arc& arc = layers.arcs[index];
            const Pin& far = layers.pins[side == Above ? arc.upper : arc.lower];
            add(cell, End{far.cell, far.slot, layers.pins[side == Above ? arc.lower : arc.upper].slot});
          }
        }
      });
    }
  }

  void run() {
    const size_t sweeps = std::clamp<size_t>(kSweepBudget / (layers_.arcs.size() + 1), 2, 12);
    for (Side start : {Above, Below}) {
      if (start == Below && is_perfect()) break;
      start_depth_first(start);
      keep_better_stretches();
      for (size_t i = 0; i < sweeps && !is_perfect(); ++i) {
        sweep((i % 2 == 0) == (start == Above) ? Above : Below, /*swap_ties=*/i % 4 >= 2);
        keep_better_stretches();
      }
    }
    layers_.rows = std::move(best_);
    for (size_t rank = 0; rank < ranks_; ++rank) {
      uint32_t position = 0;
      for (uint32_t cell : layers_.rows[rank]) layers_.cells[cell].position = position++;
    }
  }

 private:
  enum Side : uint8_t { Above, Below };
  /// The far end of an arc, seen from a cell.
  struct End {
    uint32_t cell;
    uint32_t slot;
    uint32_t own_slot;
  };

  static Side opposite(Side side) { return side == Above ? Below : Above; }
  uint32_t slots(uint32_t cell, Side side) const {
    return side == Above ? layers_.cells[cell].top_slots : layers_.cells[cell].bottom_slots;
  }
  uint32_t place_of(const End& end, Side side) const {
    return first_slot_[opposite(side)][end.cell] + end.slot;
  }
  bool is_perfect() const {
    return std::ranges::all_of(best_crossings_, [](uint64_t count) { return count == 0; });
  }

  void number(size_t rank) {
    std::array<uint32_t, 2> next = {0, 0};
    for (uint32_t cell : rows_[rank]) {
      for (Side side : {Above, Below}) {
        first_slot_[side][cell] = next[side];
        next[side] += slots(cell, side);
      }
    }
  }

  /// Fills the rows in the order that a walk towards `side` meets the cells: a tree gets no crossings.
  void start_depth_first(Side side) {
    std::vector<uint32_t> filled(ranks_);
    std::vector<bool> seen(layers_.cells.size());
    std::vector<uint32_t> stack;
    for (uint32_t root = 0; root < seen.size(); ++root) {
      if (ends_[opposite(side)][root].empty()) stack.push_back(root);
      while (!stack.empty()) {
        const uint32_t cell = stack.back();
        stack.pop_back();
        if (seen[cell]) continue;
        seen[cell] = true;
        const int32_t rank = layers_.cells[cell].rank;
        rows_[rank][filled[rank]++] = cell;
        const std::span<const End> ends = ends_[side][cell];
        for (size_t i = ends.size(); i-- > 0;) stack.push_back(ends[i].cell);
      }
    }
    for (size_t rank = 0; rank < ranks_; ++rank) number(rank);
  }

  void sweep(Side side, bool swap_ties) {
    for (size_t i = 1; i < ranks_; ++i) sort_by_barycentre(side == Above ? i : ranks_ - 1 - i, side);
    for (size_t i = 0; i < ranks_; ++i) swap_neighbours(side == Above ? ranks_ - 1 - i : i, swap_ties);
  }

  /// Cells with no arc on that side keep their places.
  void sort_by_barycentre(size_t rank, Side side) {
    const std::span<uint32_t> row = rows_[rank];
    if (row.size() < 2) return;
    keyed_.clear();
    for (uint32_t cell : row) {
      const std::span<const End> ends = ends_[side][cell];
      if (ends.empty()) continue;
      double sum = 0;
      for (const End& end : ends) sum += place_of(end, side);
      keyed_.push_back({sum / static_cast<double>(ends.size()), static_cast<uint32_t>(keyed_.size()), cell});
    }
    if (std::ranges::is_sorted(keyed_)) return;
    std::ranges::sort(keyed_);
    size_t next = 0;
    for (uint32_t& cell : row) {
      if (!ends_[side][cell].empty()) cell = keyed_[next++].cell;
    }
    number(rank);
  }

  /// The crossings among two cells' arcs as they stand, and if swapped. Cells with very many arcs stay.
  std::pair<int, int> crossings_between(uint32_t left, uint32_t right) const {
    std::pair<int, int> counts = {0, 0};
    for (Side side : {Above, Below}) {
      if (ends_[side][left].size() * ends_[side][right].size() > 256) return {0, 1};
      for (const End& a : ends_[side][left]) {
        for (const End& b : ends_[side][right]) {
          counts.first += place_of(a, side) > place_of(b, side) ? 1 : 0;
          counts.second += place_of(a, side) < place_of(b, side) ? 1 : 0;
        }
      }
    }
    return counts;
  }

  void swap_neighbours(size_t rank, bool swap_ties) {
    const std::span<uint32_t> row = rows_[rank];
    bool changed = false;
    const auto try_swap = [&](size_t i, bool on_tie) {
      const auto [now, swapped] = crossings_between(row[i - 1], row[i]);
      if (swapped > now || (swapped == now && (!on_tie || now == 0))) return;
      std::swap(row[i - 1], row[i]);
      changed = true;
    };
    for (size_t i = 1; i < row.size(); ++i) try_swap(i, swap_ties);
    if (!changed) return;
    for (size_t i = row.size() - 1; i >= 1; --i) try_swap(i, false);
    number(rank);
  }

  /// Inversions among the arcs under `rank`, counted with a Fenwick tree.
  uint64_t crossings_under(size_t rank) {
    if (rank + 1 >= ranks_ || rows_[rank + 1].empty()) return 0;
    const uint32_t last = rows_[rank + 1].back();
    tree_.assign(first_slot_[Above][last] + slots(last, Above) + 1, 0);
    if (tree_.size() <= 2) return 0;
    uint64_t crossings = 0;
    uint32_t seen = 0;
    for (uint32_t cell : rows_[rank]) {
      places_.clear();
      for (const End& end : ends_[Below][cell]) places_.emplace_back(end.own_slot, place_of(end, Below));
      if (places_.size() > 1) std::ranges::sort(places_);
      for (const auto& [slot, place] : places_) {
        crossings += seen++;
        for (size_t i = place + 1; i > 0; i &= i - 1) crossings -= tree_[i];
        for (size_t i = place + 1; i < tree_.size(); i += i & (~i + 1)) ++tree_[i];
      }
    }
    return crossings;
  }

  void keep_better_stretches() {
    std::vector<uint64_t> crossings(ranks_);
    for (size_t rank = 0; rank < ranks_; ++rank) crossings[rank] = crossings_under(rank);
    if (best_crossings_.empty()) {
      best_ = rows_;
      best_crossings_ = std::move(crossings);
      return;
    }
    size_t begin = 0;
    for (size_t end = 1; end <= ranks_; ++end) {
      if (end < ranks_ && !std::ranges::equal(rows_[end], best_[end])) continue;
      const auto sum = [&](const auto& counts) {
        return std::reduce(counts.begin() + begin, counts.begin() + end);
      };
      if (sum(crossings) < sum(best_crossings_)) {
        for (size_t rank = begin; rank < end; ++rank) {
          std::ranges::copy(rows_[rank], best_[rank].begin());
          best_crossings_[rank] = crossings[rank];
        }
      }
      begin = end;
    }
  }

  struct Keyed {
    double key;
    uint32_t position;
    uint32_t cell;
    auto operator<=>(const Keyed&) const = default;
  };

  Layers& layers_;
  Buckets<> rows_;
  size_t ranks_;
  std::array<Buckets<End>, 2> ends_;
  std::array<std::vector<uint32_t>, 2> first_slot_;  // By cell, counted along its row.
  Buckets<> best_;
  std::vector<uint64_t> best_crossings_;
  std::vector<Keyed> keyed_;  // Scratch, like the rest.
  std::vector<uint32_t> tree_;
  std::vector<std::pair<uint32_t, uint32_t>> places_;
};

}  // namespace

void order_layers(Layers& layers) { Orderer(layers).run(); }

}  // namespace irscope::layout
