// Crossing reduction: barycentre sweeps and swaps of neighbours, from a few depth-first starts.
//
// A deep graph improves in one place while it worsens in another, so "keep the best sweep" wastes most of the
// work. Instead, wherever a row is the same in the new order and the best one, the stretches between such
// rows are independent, and each is kept or dropped by itself.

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
struct Lattice {
  /// The far end of an arc, seen from a cell.
  struct End {
    uint32_t cell;
    uint32_t slot;
    uint32_t own_slot;
  };

  explicit Lattice(const Layers& layers) : rows(layers.rows), number_of(layers.cells.size()) {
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
  std::vector<uint32_t> number_of;  // By the cell's index in Layers,
  std::vector<uint32_t> cell_of;    // and back.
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
  Orderer(const Layers& layers, const Lattice& lattice)
      : layers_(layers),
        lattice_(lattice),
        ranks_(lattice.rows.keys()),
        now_{lattice.rows, std::vector<uint64_t>(ranks_)},
        first_slot_(lattice.cell_of.size()),
        has_moved_(ranks_ + 1) {}

  /// Starts 0 and 1 keep program and operand order where they can; later ones are scrambled.
  Order run(size_t start, size_t sweeps) {
    const Side first = start % 2 == 0 ? Above : Below;
    start_depth_first(first, start / 2);
    count_crossings();
    Order best = now_;
    for (size_t i = 0; i < sweeps && !best.is_perfect(); ++i) {
      sweep(i % 2 == 0 ? first : opposite(first), /*swap_ties=*/i % 4 >= 2);
      count_crossings();
      best.take_better_stretches(now_);
    }
    return best;
  }

 private:
  using End = Lattice::End;

  uint32_t place_of(const End& end, Side side) const {
    return first_slot_[end.cell][opposite(side)] + end.slot;
  }

  void number(size_t rank) {
    std::array<uint32_t, 2> next = {0, 0};
    for (uint32_t cell : now_.rows[rank]) {
      first_slot_[cell] = next;
      next = {next[Above] + lattice_.slots[cell][Above], next[Below] + lattice_.slots[cell][Below]};
    }
    has_moved_[rank] = true;
  }

  /// Fills the rows in the order that a walk towards `side` meets the cells: a tree gets no crossings.
  void start_depth_first(Side side, uint64_t seed) {
    std::vector<uint32_t> filled(ranks_);
    std::vector<bool> seen(layers_.cells.size());
    std::vector<uint32_t> stack;
    for (uint32_t root : lattice_.number_of) {
      if (lattice_.ends[opposite(side)][root].empty()) stack.push_back(root);
      while (!stack.empty()) {
        const uint32_t cell = stack.back();
        stack.pop_back();
        if (seen[cell]) continue;
        seen[cell] = true;
        const int32_t rank = layers_.cells[lattice_.cell_of[cell]].rank;
        now_.rows[rank][filled[rank]++] = cell;
        const std::span<const End> ends = lattice_.ends[side][cell];
        const size_t turn = seed == 0 ? 0 : mix(seed, cell) >> 8;
        for (size_t i = ends.size(); i-- > 0;) stack.push_back(ends[(i + turn) % ends.size()].cell);
      }
    }
    for (size_t rank = 0; rank < ranks_; ++rank) number(rank);
  }

  void sweep(Side side, bool swap_ties) {
    for (size_t i = 1; i < ranks_; ++i) sort_by_barycentre(side == Above ? i : ranks_ - 1 - i, side);
    count_crossings();
    for (size_t i = 0; i < ranks_; ++i) {
      const size_t rank = side == Above ? ranks_ - 1 - i : i;
      const bool is_tangled = now_.crossings[rank] > 0 || has_moved_[rank + 1] ||
                              (rank > 0 && (now_.crossings[rank - 1] > 0 || has_moved_[rank - 1]));
      if (is_tangled) swap_neighbours(rank, swap_ties);
    }
  }

  /// Cells with no arc on that side keep their places.
  void sort_by_barycentre(size_t rank, Side side) {
    const std::span<uint32_t> row = now_.rows[rank];
    const size_t fixed = side == Above ? rank - 1 : rank + 1;
    if (row.size() < 2 || (!has_moved_[fixed] && now_.crossings[std::min(rank, fixed)] == 0)) return;
    keyed_.clear();
    for (uint32_t cell : row) {
      const std::span<const End> ends = lattice_.ends[side][cell];
      if (ends.empty()) continue;
      uint64_t sum = 0;
      for (const End& end : ends) sum += uint64_t{place_of(end, side)} * 256;
      keyed_.emplace_back((ends.size() == 1 ? sum : sum / ends.size()) << 28 | keyed_.size(), cell);
    }
    if (std::ranges::is_sorted(keyed_)) return;
    std::ranges::sort(keyed_);
    size_t next = 0;
    for (uint32_t& cell : row) {
      if (!lattice_.ends[side][cell].empty()) cell = keyed_[next++].second;
    }
    number(rank);
  }

  /// Cells with very many arcs stay.
  bool is_better_swapped(uint32_t left, uint32_t right, bool on_tie) const {
    int now = 0;
    int swapped = 0;
    for (Side side : {Above, Below}) {
      const std::span<const End> lefts = lattice_.ends[side][left];
      const std::span<const End> rights = lattice_.ends[side][right];
      if (lefts.size() * rights.size() > 256) return false;
      for (const End& a : lefts) {
        for (const End& b : rights) {
          now += place_of(a, side) > place_of(b, side) ? 1 : 0;
          swapped += place_of(a, side) < place_of(b, side) ? 1 : 0;
        }
      }
    }
    return swapped < now || (on_tie && swapped == now && now > 0);
  }

  void swap_neighbours(size_t rank, bool swap_ties) {
    const std::span<uint32_t> row = now_.rows[rank];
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
      if (has_moved_[rank] || has_moved_[rank + 1]) now_.crossings[rank] = crossings_under(rank);
    }
    has_moved_.assign(ranks_ + 1, false);
  }

  /// The inversions among the lower ends of the arcs.
  uint64_t crossings_under(size_t rank) {
    places_.clear();
    for (uint32_t cell : now_.rows[rank]) {
      const size_t begin = places_.size();
      for (const End& end : lattice_.ends[Below][cell])
        places_.push_back(uint64_t{end.own_slot} << 32 | place_of(end, Below));
      if (places_.size() > begin + 1)
        std::sort(places_.begin() + static_cast<ptrdiff_t>(begin), places_.end());
    }
    for (uint64_t& place : places_) place &= UINT32_MAX;
    if (std::ranges::is_sorted(places_)) return 0;
    tree_.assign(std::ranges::max(places_) + 2, 0);  // A Fenwick tree.
    uint64_t crossings = 0;
    uint32_t seen = 0;
    for (uint64_t place : places_) {
      crossings += seen++;
      for (size_t i = place + 1; i > 0; i &= i - 1) crossings -= tree_[i];
      for (size_t i = place + 1; i < tree_.size(); i += i & (~i + 1)) ++tree_[i];
    }
    return crossings;
  }

  const Layers& layers_;
  const Lattice& lattice_;
  size_t ranks_;
  Order now_;
  std::vector<std::array<uint32_t, 2>> first_slot_;   // By cell and side, counted along its row.
  std::vector<bool> has_moved_;                       // By row, since the crossings were counted.
  std::vector<std::pair<uint64_t, uint32_t>> keyed_;  // Scratch, like the rest.
  std::vector<uint32_t> tree_;
  std::vector<uint64_t> places_;
};

}  // namespace

void order_layers(Layers& layers) {
  const Lattice lattice(layers);
  const size_t affordable = kSweepBudget / (layers.arcs.size() + 1);
  const size_t sweeps = std::clamp<size_t>(affordable / 2, 2, kMaxSweeps);
  std::vector<Order> orders(std::clamp<size_t>(affordable / sweeps, 2, kMaxStarts));
  const auto run = [&](size_t start) { orders[start] = Orderer(layers, lattice).run(start, sweeps); };
  const bool is_large = layers.arcs.size() > kArcsWorthThreads;
  is_large ? parallel_for(orders.size(), run) : run(0);
  for (size_t start = 1; start < orders.size() && !orders[0].is_perfect(); ++start) {
    if (!is_large) run(start);
    orders[0].take_better_stretches(orders[start]);
  }
  layers.rows = std::move(orders[0].rows);
  for (size_t rank = 0; rank < layers.rows.keys(); ++rank) {
    uint32_t position = 0;
    for (uint32_t& cell : layers.rows[rank]) {
      cell = lattice.cell_of[cell];
      layers.cells[cell].position = position++;
    }
  }
}

}  // namespace irscope::layout
