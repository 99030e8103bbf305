#include "series/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "query/query.h"

namespace irscope::series {
namespace {

using OpSet = std::set<uint32_t>;

/// Steps through the readable stages. Side 0 of a snapshot is the stage before it, and side 1 its own.
class Tracker {
 public:
  explicit Tracker(const std::vector<Snapshot>& snapshots) : snapshots_(snapshots) {}

  std::vector<Event> run(size_t start, uint32_t op) {
    OpSet ops = {op};
    for (size_t index = start; index > 0; --index) ops = record_across(index, 1, ops);
    for (uint32_t first : ops)
      events_.push_back({.stage = snapshots_[0].stage, .after = {snapshots_[0].ops[first]}});
    ops = {op};
    for (size_t index = start + 1; index < snapshots_.size(); ++index) ops = record_across(index, 0, ops);
    const Snapshot& last = snapshots_.back();
    for (uint32_t end : ops) {
      const auto mentions_op = [&](const Event& event) {
        return event.stage == last.stage && std::ranges::count(event.after, end, &OpRef::id) > 0;
      };
      if (std::ranges::any_of(events_, mentions_op)) continue;
      Event event = {.stage = last.stage, .after = {last.ops[end]}};
      if (last.same_as[1][end] != kNone) event.before = {ref(snapshots_.size() - 1, 0, last.same_as[1][end])};
      events_.push_back(std::move(event));
    }
    std::ranges::stable_sort(events_, {}, &Event::stage);
    return std::move(events_);
  }

  OpSet follow(size_t from, uint32_t op, size_t to) const {
    OpSet ops = {op};
    for (; from > to; --from) ops = across(from, 1, ops);
    while (from < to) ops = across(++from, 0, ops);
    return ops;
  }

 private:
  const OpRef& ref(size_t index, diff::Side side, uint32_t op) const {
    return snapshots_[index - 1 + side].ops[op];
  }

  /// Returns the changes that copy an op, as a compiler does into each fusion that needs it.
  static OpSet copies_of(const Snapshot& snapshot, diff::Side from, uint32_t op) {
    OpSet changes;
    for (auto [copy, last] = snapshot.copies.equal_range(op); from == 0 && copy != last; ++copy)
      changes.insert(copy->second);
    return changes;
  }

  /// Adds the ops of the fusions and calls among `ops`. Unless `all` is set, it does so only for those that
  /// the other side lacks.
  OpSet with_wrapped(size_t index, diff::Side from, const OpSet& ops, bool all) const {
    const Snapshot& snapshot = snapshots_[index];
    const auto& wrapped = snapshots_[index - 1 + from].wrapped;
    OpSet more = ops;
    for (uint32_t op : ops) {
      const auto found = wrapped.find(op);
      if (found == wrapped.end()) continue;
      const uint32_t change = snapshot.change_of[from][op];
      const bool survives = snapshot.same_as[from][op] != kNone ||
                            (change != kNone && snapshot.changes[change].kind == diff::Kind::Changed);
      if (!all && survives) continue;
      for (ir::OpId inner : found->second) more.insert(inner.index);
    }
    return more;
  }

  /// Maps `ops`, which are on side `from` of a snapshot, to its other side.
  OpSet across(size_t index, diff::Side from, const OpSet& ops) const {
    const Snapshot& snapshot = snapshots_[index];
    OpSet others;
    for (uint32_t op : with_wrapped(index, from, ops, false)) {
      if (op >= snapshot.same_as[from].size()) continue;
      if (snapshot.same_as[from][op] != kNone) others.insert(snapshot.same_as[from][op]);
      for (uint32_t copy : copies_of(snapshot, from, op))
        others.insert(snapshot.changes[copy].after[0].index);
      if (snapshot.change_of[from][op] == kNone) continue;
      const diff::Change& change = snapshot.changes[snapshot.change_of[from][op]];
      for (ir::OpId other : from == 0 ? change.after : change.before) others.insert(other.index);
      if (change.twin) others.insert(change.twin.index);
    }
    return others;
  }

  /// Does the same, and records the events on the way.
  OpSet record_across(size_t index, diff::Side from, const OpSet& ops) {
    const Snapshot& snapshot = snapshots_[index];
    OpSet changes;
    for (uint32_t op : with_wrapped(index, from, ops, true)) {
      if (snapshot.change_of[from][op] != kNone) changes.insert(snapshot.change_of[from][op]);
      changes.merge(copies_of(snapshot, from, op));
      const uint32_t same = snapshot.same_as[from][op];
      if (same == kNone || !ops.contains(op) || ref(index, from, op).name == ref(index, 1 - from, same).name)
        continue;
      events_.push_back({.stage = snapshot.stage,
                         .before = {ref(index, 0, from == 0 ? op : same)},
                         .after = {ref(index, 1, from == 0 ? same : op)}});
    }
    for (uint32_t change : changes) events_.push_back(event_of(index, snapshot.changes[change]));
    return across(index, from, ops);
  }

  Event event_of(size_t index, const diff::Change& change) const {
    Event event = {.stage = snapshots_[index].stage,
                   .kind = change.kind,
                   .reason = change.reason,
                   .details = change.details};
    for (ir::OpId op : change.before) event.before.push_back(ref(index, 0, op.index));
    for (ir::OpId op : change.after) event.after.push_back(ref(index, 1, op.index));
    if (change.twin) event.twin = ref(index, change.after.empty() ? 1 : 0, change.twin.index);
    for (const Insertion& insertion : snapshots_[index].insertions) {
      if (change.kind == diff::Kind::Added && insertion.op == change.after[0].index)
        event.cause = cause_of(index, insertion);
    }
    return event;
  }

  /// Follows the two ends of the edge backwards for as long as they disagree in what the conversion changes.
  std::optional<Cause> cause_of(size_t index, const Insertion& insertion) const {
    std::optional<Cause> cause;
    OpSet producers = {insertion.producer};
    OpSet users = {insertion.user};
    for (; index > 0; --index) {
      producers = across(index, 1, producers);
      users = across(index, 1, users);
      const Snapshot& earlier = snapshots_[index - 1];
      const auto found = std::ranges::find_if(earlier.disagreements, [&](const Disagreement& edge) {
        return producers.contains(edge.producer) && users.contains(edge.user) &&
               (insertion.changes_dtype ? edge.in_dtype : edge.in_layout);
      });
      if (found == earlier.disagreements.end()) break;
      cause = {earlier.stage, found->text};
    }
    return cause;
  }

  const std::vector<Snapshot>& snapshots_;
  std::vector<Event> events_;
};

/// The ops of each stage that have the text as their name, and those that it picks as a query.
struct Sightings {
  std::vector<ir::OpId> named;
  std::vector<ir::OpId> picked;
};

[[noreturn]] void fail_to_pick(const Series& series, const std::string& op, const Snapshot& snapshot,
                               const std::vector<ir::OpId>& ops) {
  std::vector<std::string> some;
  for (size_t i = 0; i < std::min<size_t>(ops.size(), 8); ++i) {
    const OpRef& ref = snapshot.ops[ops[i].index];
    some.push_back(fmt::format("id:{} ({})", ref.id, trim(ref.type + " " + ref.name)));
  }
  throw Error(fmt::format("'{}' picks {} in {}; give one, with --stage {}: {}{}", op,
                          counted(ops.size(), "op"), series.describe(snapshot.stage), snapshot.stage,
                          join(some, ", "), ops.size() > some.size() ? ", …" : ""));
}

}  // namespace

std::vector<Event> events_of(const std::vector<Snapshot>& snapshots, size_t start, uint32_t op) {
  return Tracker(snapshots).run(start, op);
}

std::vector<uint32_t> follow(const std::vector<Snapshot>& snapshots, size_t from, uint32_t op, size_t to) {
  const OpSet ops = Tracker(snapshots).follow(from, op, to);
  return {ops.begin(), ops.end()};
}

History trace_history(const Series& series, const std::string& op, std::optional<size_t> stage,
                      const diff::Options& options, const Progress& progress) {
  std::optional<query::Query> query;
  std::string why_not = "; `irscope find` with a part of the name lists candidates";
  try {
    query.emplace(op);
  } catch (const Error& error) {  // It may still be a name.
    why_not = fmt::format(", and {}", error.what());
  }
  std::vector<Snapshot> all(series.main_line().size());
  std::vector<Sightings> seen(all.size());
  walk_stages(series, {options, progress}, [&](const Visit& visit) {
    all[visit.position] = snapshot_of(visit);
    if (visit.graph == nullptr || visit.stage != stage.value_or(visit.stage)) return;
    seen[visit.position] = {query::ops_named(visit.graph->module(), op),
                            query ? query->pick(visit.graph->module()) : std::vector<ir::OpId>()};
  });

  History history;
  std::vector<Snapshot> snapshots;
  std::vector<std::vector<ir::OpId>> found;
  const bool is_name =
      std::ranges::any_of(seen, [](const Sightings& sightings) { return !sightings.named.empty(); });
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i].damage.empty())
      history.warnings.push_back(
          fmt::format("{} is partial: {}", series.describe(all[i].stage), all[i].damage));
    if (!all[i].error.empty()) {
      if (all[i].stage == stage) throw Error(all[i].error);
      history.warnings.push_back(
          fmt::format("{} is left out: {}", series.describe(all[i].stage), all[i].error));
      continue;
    }
    snapshots.push_back(std::move(all[i]));
    found.push_back(is_name ? seen[i].named : seen[i].picked);
  }
  const size_t start = std::ranges::find(found, false, &std::vector<ir::OpId>::empty) - found.begin();
  if (start == found.size())
    throw Error(fmt::format("no op matches '{}' in {}{}", op, stage ? series.describe(*stage) : "any stage",
                            why_not));
  if (found[start].size() > 1) fail_to_pick(series, op, snapshots[start], found[start]);
  history.stage = snapshots[start].stage;
  history.op = snapshots[start].ops[found[start][0].index];
  history.events = events_of(snapshots, start, history.op.id);
  return history;
}

}  // namespace irscope::series
