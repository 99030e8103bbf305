#include <algorithm>
#include <unordered_map>

#include "diff/grouper.h"
#include "diff/matchers.h"

namespace irscope::diff {
namespace {

/// Indexes the ops of a graph by their own names, and by the names of their origins. A name that several ops
/// share maps to kNone.
struct Directory {
  explicit Directory(const Graph& graph) {
    const auto enter = [](auto& table, Str name, uint32_t node) {
      if (const auto [found, is_new] = table.try_emplace(name, node); !is_new && found->second != node)
        found->second = kNone;
    };
    for (uint32_t node : graph.order()) {
      const ir::Op* op = graph[node].op;
      if (op == nullptr) continue;
      if (!op->name.empty()) enter(by_name, op->name, node);
      for (Str origin : op->origins) enter(by_origin, origin, node);
    }
  }

  static uint32_t find(const std::unordered_map<Str, uint32_t>& table, Str name) {
    const auto found = table.find(name);
    return found == table.end() ? kNone : found->second;
  }

  std::unordered_map<Str, uint32_t> by_name;
  std::unordered_map<Str, uint32_t> by_origin;
};

class OriginMatcher {
 public:
  explicit OriginMatcher(Mapping& mapping)
      : mapping_(mapping),
        directories_{Directory(mapping.graph(0)), Directory(mapping.graph(1))},
        grouper_(mapping) {}

  void run() {
    for (Side side : {0, 1}) {
      for (uint32_t node : mapping_.graph(side).order()) {
        const ir::Op* op = mapping_.graph(side)[node].op;
        if (op != nullptr && !op->origins.empty() && !is_in_both(side, node))
          link_to_origins(side, node, *op);
      }
    }
    grouper_.add_to(mapping_, Reason::Origin);
  }

 private:
  /// Returns whether the other graph has the op with the same name and origins. An op keeps its origins in
  /// every later stage, so they show a change only in the stage that first has them.
  bool is_in_both(Side side, uint32_t node) const {
    const ir::Op& op = *mapping_.graph(side)[node].op;
    const uint32_t other = Directory::find(directories_[1 - side].by_name, op.name);
    return other != kNone && std::ranges::equal(op.origins, mapping_.graph(1 - side)[other].op->origins);
  }

  void link_to_origins(Side side, uint32_t node, const ir::Op& op) {
    const Directory& there = directories_[1 - side];
    const auto link = [&](uint32_t origin) {
      if (origin != kNone && !is_in_both(1 - side, origin)) grouper_.link(side, node, 1 - side, origin);
    };
    link(Directory::find(there.by_name, op.name));
    for (Str name : op.origins) {
      const uint32_t named = Directory::find(there.by_name, name);
      link(named != kNone ? named : Directory::find(there.by_origin, name));
    }
  }

  Mapping& mapping_;
  std::array<Directory, 2> directories_;
  Grouper grouper_;
};

/// The two graphs number their ops apart, so a name that both have is chance.
void match_captured_origins(Mapping& mapping, Side traced) {
  const Directory captured(mapping.graph(1 - traced));
  Grouper grouper(mapping);
  for (uint32_t node : mapping.graph(traced).order()) {
    const ir::Op* op = mapping.graph(traced)[node].op;
    for (Str name : op != nullptr ? op->origins : std::span<const Str>()) {
      if (const uint32_t origin = Directory::find(captured.by_name, name); origin != kNone)
        grouper.link(traced, node, 1 - traced, origin);
    }
  }
  grouper.add_to(mapping, Reason::Origin);
}

}  // namespace

void match_origins(Mapping& mapping) {
  const auto origins_of = [&](Side side) { return mapping.graph(side).module().facts().origins; };
  for (Side side : {0, 1}) {
    if (origins_of(side) != ir::Origins::Traced) continue;
    if (origins_of(1 - side) == ir::Origins::Captured) match_captured_origins(mapping, side);
    return;
  }
  const auto has_origins = [&](Side side) {
    return std::ranges::any_of(mapping.graph(side).module().ops(),
                               [](const ir::Op& op) { return !op.origins.empty(); });
  };
  if (has_origins(0) || has_origins(1)) OriginMatcher(mapping).run();
}

}  // namespace irscope::diff
