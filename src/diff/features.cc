#include "diff/features.h"

#include "base/hash.h"
#include "diff/equality.h"
#include "diff/graph.h"

namespace irscope::diff {
namespace {

using Hashes = std::vector<uint64_t>;

/// An op's neighbourhood hash covers the bodies that it runs, down to this depth.
constexpr int kBodyRounds = 2;

uint64_t shape_hash(const ir::Type& type) {
  uint64_t hash = type.dtype.hash();
  for (const ir::Dim& dim : ir::logical(&type)->dims) hash = mix(hash, dim.size);
  return hash;
}

class FeatureFinder {
 public:
  explicit FeatureFinder(const Graph& graph) : graph_(graph), features_(graph.size()) {}

  Features run() {
    // Nodes lie in memory in the order of the file, so that order is the fastest to visit.
    for (uint32_t node = 0; node < graph_.size(); ++node) {
      if (graph_[node].kind != Node::Kind::Packaging) hash_node(node);
    }
    for (uint32_t node = 0; node < graph_.size(); ++node) add_operands(node);
    const Hashes labels = column(&Feature::op_and_literals_hash);
    Hashes upstream = labels;
    Hashes downstream = labels;
    for (size_t radius = 0; radius < Feature::kRadii; ++radius) {
      upstream = refine_once(labels, upstream, /*upwards=*/true);
      downstream = refine_once(labels, downstream, /*upwards=*/false);
      for (uint32_t node = 0; node < graph_.size(); ++node) {
        features_[node].upstream[radius] = upstream[node];
        features_[node].downstream[radius] = downstream[node];
      }
    }
    store(refine_fully(labels, true), &Feature::ancestors_hash);
    store(refine_fully(labels, false), &Feature::descendants_hash);
    Hashes hashes = column(&Feature::exact_hash);
    for (int pass = 0; pass < 4; ++pass) hashes = refine_fully(hashes, pass % 2 == 0);
    for (int depth = 0; depth < kBodyRounds && add_bodies(hashes); ++depth)
      hashes = refine_fully(refine_fully(hashes, true), false);
    store(hashes, &Feature::neighbourhood_hash);
    return std::move(features_);
  }

 private:
  Hashes column(uint64_t Feature::* field) const {
    Hashes hashes(features_.size());
    for (size_t i = 0; i < hashes.size(); ++i) hashes[i] = features_[i].*field;
    return hashes;
  }

  void store(const Hashes& hashes, uint64_t Feature::* field) {
    for (size_t i = 0; i < hashes.size(); ++i) features_[i].*field = hashes[i];
  }

  /// Mixes into each op's hash those of its regions and its callee. Returns whether any op has such a body.
  bool add_bodies(Hashes& hashes) const {
    const ir::Module& module = graph_.module();
    if (module.regions().size() == 1) return false;
    Hashes bodies(module.regions().size());
    for (uint32_t node : graph_.order()) {
      if (graph_[node].op != nullptr) bodies[graph_.body_of(node).index] += hashes[node];
    }
    for (const ir::Block& block : module.blocks()) {
      for (size_t slot = 0; slot < block.yields.size(); ++slot) {
        const ir::Value* value = block.yields[slot] ? &module[block.yields[slot]] : nullptr;
        if (value != nullptr)
          bodies[block.region.index] += mix(mix(slot, value->index), value->op ? hashes[value->op.index] : 0);
      }
    }
    bool has_body = false;
    for (uint32_t node : graph_.order()) {
      for (ir::RegionId body : graph_.bodies_run_by(node)) {
        hashes[node] = mix(hashes[node], bodies[body.index]);
        has_body = true;
      }
    }
    return has_body;
  }

  ir::AttrRole role_of(const ir::Op& op, const ir::Attr& attr) {
    const auto [found, is_new] = roles_.try_emplace(op.type.hash() ^ (attr.name().hash() * 3));
    if (is_new) found.value() = graph_.module().dialect().role(op, attr);
    return found->second;
  }

  uint64_t local_type_hash(const ir::Type* type) const {
    if (type == nullptr) return 0;
    return graph_.module().facts().omits_layouts ? shape_hash(*type) : type->hash;
  }

  void hash_node(uint32_t index) {
    const ir::Module& module = graph_.module();
    const Node& node = graph_[index];
    Feature& feature = features_[index];
    feature.semantic_hash = node.type;
    const ir::Type* type = node.value != nullptr ? node.value->type : nullptr;
    if (node.kind == Node::Kind::Output) feature.exact_hash = graph_.inputs(index)[0].slot;
    if (node.kind == Node::Kind::Leaf && !node.is_stored) feature.exact_hash += node.value->index;
    if (node.op != nullptr) hash_op(*node.op, feature);
    if (node.is_stored) {  // The semantic hash is the same whether an op or a leaf holds the value.
      feature.contents_hash = contents_hash(node.value->data);
      feature.semantic_hash = node.is_literal ? feature.contents_hash : 1;
    }
    feature.local_hash =
        mix(mix(feature.exact_hash, feature.contents_hash), mix(feature.semantic_hash, node.type));
    feature.local_hash = mix(feature.local_hash, local_type_hash(type));
    const ir::Region* region = node.op != nullptr ? &module[module[node.op->block].region] : nullptr;
    const bool region_matters =
        region != nullptr && region->owner && module[region->owner].kind != ir::OpKind::Call;
    feature.exact_hash = mix(mix(feature.local_hash, type != nullptr ? type->hash : 0),
                             region_matters ? region->name.hash() : 0);
  }

  void hash_op(const ir::Op& op, Feature& feature) {
    for (const ir::Attr& attr : op.attrs) {
      const ir::AttrRole role = role_of(op, attr);
      if (role >= ir::AttrRole::Optional || graph_.module().dialect().is_default(op, attr)) continue;
      (role == ir::AttrRole::Meaning ? feature.semantic_hash : feature.exact_hash) +=
          mix(attr.name().hash(), hash_of(attr));
    }
    if (graph_.module().facts().has_keywords) {
      for (const ir::Operand& operand : op.operands) feature.exact_hash += operand.port.hash();
    }
    feature.exact_hash = mix(mix(feature.exact_hash, op.type.hash()), op.stream.value_or(0));
  }

  void add_operands(uint32_t node) {
    features_[node].op_and_literals_hash = features_[node].semantic_hash;
    for (const Edge& edge : graph_.inputs(node)) {
      if (graph_[edge.node].is_literal)
        features_[node].op_and_literals_hash += mix(edge_key(node, edge), features_[edge.node].semantic_hash);
    }
  }

  uint64_t edge_key(uint32_t user, const Edge& edge) const {
    const uint64_t position = graph_[user].is_commutative && !edge.is_control() ? 0 : edge.position;
    return position << 32 | uint64_t{edge.port} << 1 | (edge.is_back ? 1 : 0);
  }

  template <class Visit>
  void each_node(bool upwards, Visit visit) const {
    const std::vector<uint32_t>& order = graph_.order();
    for (size_t i = 0; i < order.size(); ++i) visit(order[upwards ? i : order.size() - 1 - i]);
  }

  /// Returns whether a sweep reaches the edge's far end before `node`, whatever the order of the file.
  bool is_settled(uint32_t node, const Edge& edge) const {
    return !edge.is_back && graph_.is_ordered(node) && graph_.is_ordered(edge.node);
  }

  /// Does one round of refinement, which extends the hashes in `nearer` by one edge.
  Hashes refine_once(const Hashes& labels, const Hashes& nearer, bool upwards) const {
    Hashes around(nearer.size());
    Hashes hashes(nearer.size());
    each_node(upwards, [&](uint32_t node) {
      for (const Edge& edge : upwards ? graph_.inputs(node) : graph_.users(node)) {
        const bool is_skipped =
            graph_[edge.node].is_cast_or_identity && is_settled(node, edge) && !edge.is_control();
        if (upwards) {
          const uint64_t source = is_skipped ? around[edge.node] : nearer[edge.node];
          if (!graph_[node].is_cast_or_identity) {
            around[node] += mix(edge_key(node, edge), source);
          } else if (edge.position == 0) {
            around[node] = source;
          }
        } else {
          around[node] += is_skipped ? around[edge.node] : mix(edge_key(edge.node, edge), nearer[edge.node]);
        }
      }
      hashes[node] = mix(labels[node], around[node]);
    });
    return hashes;
  }

  /// Refines the hashes to any distance in one topological sweep, as in a Merkle tree. A neighbour across a
  /// back edge or on a cycle contributes only its own hash.
  Hashes refine_fully(const Hashes& own, bool upwards) const {
    Hashes hashes(own.size());
    each_node(upwards, [&](uint32_t node) {
      uint64_t around = 0;
      for (const Edge& edge : upwards ? graph_.inputs(node) : graph_.users(node)) {
        around += mix(edge_key(upwards ? node : edge.node, edge),
                      (is_settled(node, edge) ? hashes : own)[edge.node]);
      }
      hashes[node] = mix(own[node], around);
    });
    return hashes;
  }

  const Graph& graph_;
  Features features_;
  FlatMap<uint64_t, ir::AttrRole> roles_;  // By op type and attribute name.
};

}  // namespace

Features features_of(const Graph& graph) { return FeatureFinder(graph).run(); }

}  // namespace irscope::diff
