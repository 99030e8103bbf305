// Crossing reduction by the barycentre heuristic and adjacent exchange, from a few depth-first initial
// orders.
//
// A deep graph improves in one part while it worsens in another, so keeping only the best sweep wastes most
// of the work. Instead, the rows that are equal in the new order and the best one cut the graph into
// independent stretches, and each stretch is kept or dropped by itself.

#include <algorithm>
#include <array>
#include <numeric>

#include "base/hash.h"
#include "base/parallel.h"
#include "layout/layers.h"

namespace irscope::layout {
namespace {

/// All sweeps together visit about this many arcs, but there are at least two starts of two sweeps each.
constexpr size_t kSweepBudget = 200'000;
constexpr size_t kMaxSweeps = 8;
constexpr size_t kMaxStarts = 12;
/// With fewer arcs, a thread costs more than it saves.
constexpr size_t kArcsWorthThreads = 2000;

enum Side : uint8_t { Above, Below };

Side opposite(Side side) { return side == Above ? Below : Above; }

/// The cells and arcs, renumbered row by row so that a sweep walks through memory in order.
struct PackedLayers {
  /// The far end of an arc, seen from a cell.
  struct End {
    uint32_t cell;
    uint32_t slot;
    uint32_t own_slot;
  };

  explicit PackedLayers(const Layers& layers) : rows(layers.rows), number_of(layers.cells.size()) {
    for (size_t rank = 0; rank < rows.keys(); ++rank) {
      for (uint32_t& cell : rows[rank]) {
        number_of[cell] = cell_of.size();
        slots.push_back({layers.cells[cell].top_slots, layers.cells[cell].bottom_slots});
        cell_of.push_back(cell);
        cell = number_of[cell];
      }
    }
    for (Side side : {Above, Below}) {
      ends[side] = Buckets<End>(cell_of.size(), [&](auto add) {
        for (uint32_t cell = 0; cell < cell_of.size(); ++cell) {
          for (uint32_t index : (side == Above ? layers.arcs_above : layers.arcs_below)[cell]) {
            const Arc& arc = layers.arcs[index];
            const Pin& far = layers.pins[side == Above ? arc.upper : arc.lower];
            add(number_of[cell],
                End{number_of[far.cell], far.slot, layers.pins[side == Above ? arc.lower : arc.upper].slot});
          }
        }
      });
    }
  }

  Buckets<> rows;
  std::vector<uint32_t> number_of;  // Maps a cell's index in Layers to its number here.
  std::vector<uint32_t> cell_of;    // The inverse of `number_of`.
  std::vector<std::array<uint32_t, 2>> slots;
  std::array<Buckets<End>, 2> ends;
};

struct Order {
  Buckets<> rows;
  std::vector<uint64_t> crossings;  // Under each row.

  bool is_perfect() const { return std::reduce(crossings.begin(), crossings.end()) == 0; }

  void take_better_stretches(const Order& other) {
    size_t begin = 0;
    for (size_t end = 1; end <= rows.keys(); ++end) {
      if (end < rows.keys() && !std::ranges::equal(rows[end], other.rows[end])) continue;
      const auto sum = [&](const auto& counts) {
        return std::reduce(counts.begin() + begin, counts.begin() + end);
      };
      if (sum(other.crossings) < sum(crossings)) {
        for (size_t rank = begin; rank < end; ++rank) {
          std::ranges::copy(other.rows[rank], rows[rank].begin());
          crossings[rank] = other.crossings[rank];
        }
      }
      begin = end;
    }
  }
};

class Orderer {
 public:
  Orderer(const Layers& layers, const PackedLayers& packed)
      : layers_(layers),
        packed_(packed),
        ranks_(packed.rows.keys()),
        current_{packed.rows, std::vector<uint64_t>(ranks_)},
        first_slot_(packed.cell_of.size()),
        has_moved_(ranks_ + 1) {}

  /// Starts 0 and 1 keep program and operand order where they can; later ones are scrambled.
  Order run(size_t start, size_t sweeps) {
    const Side first = start % 2 == 0 ? Above : Below;
    start_depth_first(first, start / 2);
    count_crossings();
    Order best = current_;
    for (size_t i = 0; i < sweeps && !best.is_perfect(); ++i) {
      sweep(i % 2 == 0 ? first : opposite(first), /*swap_ties=*/i % 4 >= 2);
      count_crossings();
      best.take_better_stretches(current_);
    }
    return best;
  }

 private:
  using End = PackedLayers::End;

  uint32_t position_of(const End& end, Side side) const {
    return first_slot_[end.cell][opposite(side)] + end.slot;
  }

  void number(size_t rank) {
    std::array<uint32_t, 2> next = {0, 0};
    for (uint32_t cell : current_.rows[rank]) {
      first_slot_[cell] = next;
      next = {next[Above] + packed_.slots[cell][Above], next[Below] + packed_.slots[cell][Below]};
    }
    has_moved_[rank] = true;
  }

  /// Fills the rows in the order in which a depth-first search towards `side` meets the cells, so a tree gets
  /// no crossings.
  void start_depth_first(Side side, uint64_t seed) {
    std::vector<uint32_t> filled(ranks_);
    std::vector<bool> seen(layers_.cells.size());
    std::vector<uint32_t> stack;
    for (uint32_t root : packed_.number_of) {
      if (packed_.ends[opposite(side)][root].empty()) stack.push_back(root);
      while (!stack.empty()) {
        const uint32_t cell = stack.back();
        stack.pop_back();
        if (seen[cell]) continue;
        seen[cell] = true;
        const int32_t rank = layers_.cells[packed_.cell_of[cell]].rank;
        current_.rows[rank][filled[rank]++] = cell;
        const std::span<const End> ends = packed_.ends[side][cell];
        const uint64_t rotation = seed == 0 ? 0 : mix(seed, cell) >> 8;
        for (size_t i = ends.size(); i-- > 0;) stack.push_back(ends[(i + rotation) % ends.size()].cell);
      }
    }
    for (size_t rank = 0; rank < ranks_; ++rank) number(rank);
  }

  void sweep(Side side, bool swap_ties) {
    for (size_t i = 1; i < ranks_; ++i) sort_by_barycentre(side == Above ? i : ranks_ - 1 - i, side);
    count_crossings();
    for (size_t i = 0; i < ranks_; ++i) {
      const size_t rank = side == Above ? ranks_ - 1 - i : i;
      const bool is_tangled = current_.crossings[rank] > 0 || has_moved_[rank + 1] ||
                              (rank > 0 && (current_.crossings[rank - 1] > 0 || has_moved_[rank - 1]));
      if (is_tangled) swap_neighbours(rank, swap_ties);
    }
  }

  /// Cells with no arc on that side keep their positions.
  void sort_by_barycentre(size_t rank, Side side) {
    const std::span<uint32_t> row = current_.rows[rank];
    const size_t fixed = side == Above ? rank - 1 : rank + 1;
    if (row.size() < 2 || (!has_moved_[fixed] && current_.crossings[std::min(rank, fixed)] == 0)) return;
    keyed_.clear();
    for (uint32_t cell : row) {
      const std::span<const End> ends = packed_.ends[side][cell];
      if (ends.empty()) continue;
      uint64_t sum = 0;
      for (const End& end : ends) sum += uint64_t{position_of(end, side)} * 256;
      keyed_.emplace_back((ends.size() == 1 ? sum : sum / ends.size()) << 28 | keyed_.size(), cell);
    }
    if (std::ranges::is_sorted(keyed_)) return;
    std::ranges::sort(keyed_);
    size_t next = 0;
    for (uint32_t& cell : row) {
      if (!packed_.ends[side][cell].empty()) cell = keyed_[next++].second;
    }
    number(rank);
  }

  /// Whether swapping two neighbours reduces crossings. Cells with very many arcs are never swapped.
  bool is_better_swapped(uint32_t left, uint32_t right, bool on_tie) const {
    int now = 0;
    int swapped = 0;
    for (Side side : {Above, Below}) {
      const std::span<const End> lefts = packed_.ends[side][left];
      const std::span<const End> rights = packed_.ends[side][right];
      if (lefts.size() * rights.size() > 256) return false;
      for (const End& a : lefts) {
        for (const End& b : rights) {
          now += position_of(a, side) > position_of(b, side) ? 1 : 0;
          swapped += position_of(a, side) < position_of(b, side) ? 1 : 0;
        }
      }
    }
    return swapped < now || (on_tie && swapped == now && now > 0);
  }

  void swap_neighbours(size_t rank, bool swap_ties) {
    const std::span<uint32_t> row = current_.rows[rank];
    size_t last_swap = 0;
    for (size_t i = 1; i < row.size(); ++i) {
      if (is_better_swapped(row[i - 1], row[i], swap_ties)) std::swap(row[i - 1], row[last_swap = i]);
    }
    if (last_swap == 0) return;
    for (size_t i = last_swap - 1; i >= 1; --i) {
      if (is_better_swapped(row[i - 1], row[i], false)) std::swap(row[i - 1], row[i]);
    }
    number(rank);
  }

  void count_crossings() {
    for (size_t rank = 0; rank + 1 < ranks_; ++rank) {
      if (has_moved_[rank] || has_moved_[rank + 1]) current_.crossings[rank] = crossings_under(rank);
    }
    has_moved_.assign(ranks_ + 1, false);
  }

  /// Counts crossings as the inversions among the lower ends of the arcs (Barth, Jünger and Mutzel).
  uint64_t crossings_under(size_t rank) {
    positions_.clear();
    for (uint32_t cell : current_.rows[rank]) {
      const size_t begin = positions_.size();
      for (const End& end : packed_.ends[Below][cell])
        positions_.push_back(uint64_t{end.own_slot} << 32 | position_of(end, Below));
      if (positions_.size() > begin + 1)
        std::sort(positions_.begin() + static_cast<ptrdiff_t>(begin), positions_.end());
    }
    for (uint64_t& position : positions_) position &= UINT32_MAX;
    if (std::ranges::is_sorted(positions_)) return 0;
    tree_.assign(std::ranges::max(positions_) + 2, 0);  // A Fenwick tree.
    uint64_t crossings = 0;
    uint32_t seen = 0;
    for (uint64_t position : positions_) {
      crossings += seen++;
      for (size_t i = position + 1; i > 0; i &= i - 1) crossings -= tree_[i];
      for (size_t i = position + 1; i < tree_.size(); i += i & (~i + 1)) ++tree_[i];
    }
    return crossings;
  }

  const Layers& layers_;
  const PackedLayers& packed_;
  size_t ranks_;
  Order current_;
  std::vector<std::array<uint32_t, 2>> first_slot_;   // By cell and side, counted along its row.
  std::vector<bool> has_moved_;                       // By row, since the crossings were counted.
  std::vector<std::pair<uint64_t, uint32_t>> keyed_;  // This and the rest are scratch space.
  std::vector<uint32_t> tree_;
  std::vector<uint64_t> positions_;
};

}  // namespace

void order_layers(Layers& layers) {
  const PackedLayers packed(layers);
  const size_t affordable = kSweepBudget / (layers.arcs.size() + 1);
  const size_t sweeps = std::clamp<size_t>(affordable / 2, 2, kMaxSweeps);
  std::vector<Order> orders(std::clamp<size_t>(affordable / sweeps, 2, kMaxStarts));
  const auto run = [&](size_t start) { orders[start] = Orderer(layers, packed).run(start, sweeps); };
  const bool is_large = layers.arcs.size() > kArcsWorthThreads;
  if (is_large) {
    parallel_for(orders.size(), run);
  } else {
    run(0);
  }
  for (size_t start = 1; start < orders.size() && !orders[0].is_perfect(); ++start) {
    if (!is_large) run(start);
    orders[0].take_better_stretches(orders[start]);
  }
  layers.rows = std::move(orders[0].rows);
  for (size_t rank = 0; rank < layers.rows.keys(); ++rank) {
    uint32_t position = 0;
    for (uint32_t& cell : layers.rows[rank]) {
      cell = packed.cell_of[cell];
      layers.cells[cell].position = position++;
    }
  }
}

}  // namespace irscope::layout
