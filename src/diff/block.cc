#include "diff/block.h"

#include <algorithm>

#include "diff/work.h"

namespace irscope::diff {
namespace {

/// An edge of the template may stand for a path over this many other ops.
constexpr size_t kMostExtras = 2;
constexpr size_t kMostTried = 32;

}  // namespace

bool Occurrence::holds(uint32_t node) const {
  return std::ranges::count(nodes, node) > 0 || std::ranges::count(extras, node) > 0;
}

BlockTemplate::BlockTemplate(const Graph& graph, std::span<const ir::OpId> ops) : graph_(graph) {
  for (ir::OpId op : ops) {
    if (!graph[op.index].is_static && !graph[op.index].is_cast_or_identity) nodes_.push_back(op.index);
  }
  for (size_t user = 0; user < nodes_.size(); ++user) {
    for (const Edge& edge : graph.inputs(nodes_[user])) {
      uint32_t source = edge.node;
      for (size_t i = 0;
           i < kMostExtras && graph[source].is_cast_or_identity && !graph.inputs(source).empty(); ++i)
        source = graph.inputs(source)[0].node;
      const size_t producer = std::ranges::find(nodes_, source) - nodes_.begin();
      if (producer < nodes_.size() && !edge.is_control()) links_.push_back({producer, user, edge.position});
    }
  }
}

/// Searches breadth first. The way may lead over ops that only move data, or that read nothing else that
/// changes.
void BlockTemplate::follow(const Link& link, bool upwards, Occurrence& found) const {
  const size_t wanted = upwards ? link.producer : link.user;
  const Feature& model = graph_.features()[nodes_[wanted]];
  std::vector<std::vector<uint32_t>> paths = {{found.nodes[upwards ? link.user : link.producer]}};
  std::vector<uint32_t> best;
  const auto merit = [&](const std::vector<uint32_t>& path) {
    const Feature& own = graph_.features()[path.back()];
    return std::tuple(~path.size(), own.upstream[1] == model.upstream[1],
                      own.downstream[1] == model.downstream[1], own.downstream[0] == model.downstream[0]);
  };
  for (size_t next = 0; next < std::min(paths.size(), kMostTried); ++next) {
    const std::vector<uint32_t> path = paths[next];
    const std::span<const Edge> edges = upwards ? graph_.inputs(path.back()) : graph_.users(path.back());
    for (const Edge& edge : edges.first(std::min(edges.size(), kMostTried))) {
      const Node& node = graph_[edge.node];
      const bool is_in_place = edge.position == link.position || graph_[nodes_[link.user]].is_commutative;
      if (node.op == nullptr || node.is_static || found.holds(edge.node) ||
          (upwards && path.size() == 1 && !is_in_place))
        continue;
      std::vector<uint32_t> longer = path;
      longer.push_back(edge.node);
      const auto is_data = [&](const Edge& input) { return !graph_[input.node].is_static; };
      if (node.type == graph_[nodes_[wanted]].type && (upwards || is_in_place)) {
        if (best.empty() || merit(longer) > merit(best)) best = longer;
      } else if (path.size() <= kMostExtras &&
                 std::ranges::count_if(graph_.inputs(edge.node), is_data) == 1 &&
                 (!computes(node) || (nodes_.size() > 3 && node.is(ir::OpKind::Elementwise)))) {
        paths.push_back(std::move(longer));
      }
    }
  }
  if (best.empty()) return;
  found.nodes[wanted] = best.back();
  found.extras.insert(found.extras.end(), best.begin() + 1, best.end() - 1);
}

Occurrence BlockTemplate::find_from(size_t index, uint32_t start) const {
  Occurrence found = {std::vector(nodes_.size(), kNone)};
  found.nodes[index] = start;
  // A value has one producer and may have many users, so the links towards the inputs go first.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t i = 0; i < 2 * links_.size() && !has_grown; ++i) {
      const bool upwards = i < links_.size();
      const Link& link = links_[i % links_.size()];
      const size_t from = upwards ? link.user : link.producer;
      const size_t to = upwards ? link.producer : link.user;
      if (found.nodes[from] == kNone || found.nodes[to] != kNone) continue;
      follow(link, upwards, found);
      has_grown = found.nodes[to] != kNone;
    }
  }
  return found;
}

}  // namespace irscope::diff
