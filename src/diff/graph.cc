#include "diff/graph.h"

#include <algorithm>

#include "diff/vocabulary.h"
#include "ir/dataflow.h"

namespace irscope::diff {
namespace {

enum LeafType : uint8_t { StoredLeaf = 1, InputLeaf, OtherLeaf, OutputNode };

bool holds_data(const ir::Value& value) {
  return value.role == ir::ValueRole::Weight || value.role == ir::ValueRole::Constant;
}

bool is_plain_data(const ir::Value& value) {
  if (value.data == nullptr || value.data->elements.empty()) return false;
  const ir::Attrs elements = value.data->elements;
  const bool is_quantised = value.type != nullptr && ir::is_among(value.type->dtype, "int8 uint8");
  return (elements[0].kind() != ir::Attr::Kind::Float && !is_quantised) ||
         std::ranges::all_of(elements,
                             [&](const ir::Attr& e) { return e.as_real() == elements[0].as_real(); });
}

Node node_of_op(const ir::Module& module, const ir::Op& op, uint64_t type) {
  const bool has_body = op.callee || !op.regions.empty();
  if (ir::is_packaging(module, op))
    return {.kind = Node::Kind::Packaging, .op = &op, .op_kind = op.kind, .has_body = has_body};
  Node node = {Node::Kind::Op, &op, op.results.empty() ? nullptr : &module[op.results[0]], op.name, type};
  node.op_kind = op.kind;
  node.has_body = has_body;
  const bool has_operands =
      std::ranges::any_of(op.operands, [](const ir::Operand& operand) { return bool{operand.value}; });
  node.is_stored = node.value != nullptr && holds_data(*node.value) && !has_operands;
  node.is_literal = node.is_stored && is_plain_data(*node.value);
  node.is_cast_or_identity =
      has_operands && (op.kind == ir::OpKind::Identity || op.kind == ir::OpKind::Convert);
  node.is_commutative = op.operands.size() > 1 && module.dialect().is_commutative(op);
  if (node.name.empty() && node.value != nullptr) node.name = node.value->name;
  return node;
}

Node node_of_leaf(const ir::Module& module, const ir::Value& value) {
  const bool is_stored = holds_data(value);
  const LeafType unstored_type = value.role == ir::ValueRole::Input ? InputLeaf : OtherLeaf;
  const uint64_t type = is_stored ? StoredLeaf : unstored_type;
  const bool is_in_absent_file = value.data != nullptr && !value.data->location.empty() &&
                                 value.data->bytes.empty() && value.data->storage == 0;
  return {Node::Kind::Leaf,
          nullptr,
          &value,
          module.dialect().is_serial_name(value.name) && !is_in_absent_file ? Str() : value.name,
          type,
          is_stored,
          is_stored && is_plain_data(value)};
}

}  // namespace

Graph::Graph(const ir::Module& module) : module_(module), hazards_(ir::hazards_of(module)) {
  FlatMap<Str, uint64_t> types;
  for (const ir::Op& op : module.ops()) {
    const auto [type, is_new] = types.try_emplace(op.type);
    if (is_new) type.value() = hash_bytes(word_of(module.dialect().bare_name(op.type)));
    nodes_.push_back(node_of_op(module, op, type->second));
  }
  find_bodies();
  add_edges();
  sort();
  mark_static();
}

void Graph::find_bodies() {
  std::vector<bool> is_detached;
  for (ir::RegionId region(0); region.index < module_.regions().size(); ++region.index) {
    ir::RegionId body = region;
    while (module_[body].owner && nodes_[module_[body].owner.index].kind == Node::Kind::Packaging)
      body = module_[module_[module_[body].owner].block].region;
    bodies_.push_back(body);
    const ir::OpId owner = module_[body].owner;
    is_detached.push_back(owner ? !module_.dialect().runs_regions(module_[owner]) : body.index != 0);
  }
  for (Node& node : nodes_) node.is_detached = is_detached[module_[node.op->block].region.index];
}

std::span<const ir::RegionId> Graph::bodies_run_by(uint32_t node) const {
  const ir::Op* op = nodes_[node].op;
  if (!nodes_[node].has_body) return {};
  return op->callee ? std::span(&module_[op->callee].body, 1) : op->regions;
}

void Graph::add_edges() {
  std::vector<uint32_t> leaves(module_.values().size(), kNone);
  const auto node_for = [&](ir::ValueId id) {
    const ir::Value& value = module_[id];
    if (value.op && nodes_[value.op.index].kind == Node::Kind::Op) return value.op.index;
    if (leaves[id.index] == kNone) {
      leaves[id.index] = nodes_.size();
      nodes_.push_back(node_of_leaf(module_, value));
    }
    return leaves[id.index];
  };
  for (ir::ValueId argument : module_[module_.main().blocks[0]].arguments) {
    if (module_[argument].role == ir::ValueRole::Input) node_for(argument);
  }

  std::vector<std::pair<uint32_t, Edge>> edges;  // Each edge is paired with its user.
  const Buckets<ir::Supply> supplies = ir::supplies_by_op(module_);
  for (uint32_t op = 0; op < supplies.keys(); ++op) {
    uint32_t position = 0;
    for (const ir::Supply& supply : supplies[op]) {
      if (supply.value)
        edges.push_back({op, {node_for(supply.value), position, supply.port, supply.slot, supply.is_back}});
      ++position;
    }
    for (ir::OpId before : module_.ops()[op].control_inputs) {
      if (nodes_[op].kind == Node::Kind::Op && nodes_[before.index].kind == Node::Kind::Op)
        edges.push_back({op, {before.index, Edge::kControl}});
    }
  }
  uint32_t position = 0;
  for (const ir::Supply& supply : ir::supplies_of_outputs(module_)) {
    if (!supply.value) continue;
    const uint32_t producer = node_for(supply.value);
    edges.push_back({size(), {producer, 0, supply.port, position++}});
    nodes_.push_back(
        {Node::Kind::Output, nullptr, &module_[supply.value], module_[supply.value].name, OutputNode});
  }

  inputs_ = Buckets<Edge>(size(), [&](auto add) {
    for (const auto& [user, edge] : edges) add(user, edge);
  });
  users_ = Buckets<Edge>(size(), [&](auto add) {
    for (const auto& [user, edge] : edges)
      add(edge.node, Edge{user, edge.position, edge.port, edge.slot, edge.is_back});
  });
}

/// Sorts the nodes topologically with Kahn's algorithm, ignoring back edges.
void Graph::sort() {
  std::vector<uint32_t> waiting(size());
  for (uint32_t node = 0; node < size(); ++node) {
    waiting[node] = std::ranges::count(inputs(node), false, &Edge::is_back);
    if (waiting[node] == 0 && nodes_[node].kind != Node::Kind::Packaging) order_.push_back(node);
  }
  for (size_t i = 0; i < order_.size(); ++i) {
    for (const Edge& user : users(order_[i])) {
      if (!user.is_back && --waiting[user.node] == 0) order_.push_back(user.node);
    }
  }
  ordered_ = order_.size();
  for (uint32_t node = 0; node < size(); ++node) {
    if (waiting[node] > 0) order_.push_back(node);
  }
  order_of_.assign(size(), kNone);
  for (size_t i = 0; i < order_.size(); ++i) order_of_[order_[i]] = i;
}

void Graph::mark_static() {
  for (uint32_t index : order_) {
    Node& node = nodes_[index];
    const auto is_static = [&](const Edge& edge) { return nodes_[edge.node].is_static; };
    const bool is_derived = node.op != nullptr && !inputs(index).empty() && node.value != nullptr &&
                            std::ranges::all_of(inputs(index), is_static);
    node.is_static = node.is_stored || is_derived || node.is(ir::OpKind::ShapeOf) ||
                     (node.is(ir::OpKind::Generate) && inputs(index).empty());
  }
}

const ops::Inference& Graph::inference() const {
  std::call_once(has_inference_, [&] { inference_.emplace(ops::infer(module_, {.keeps_elements = true})); });
  return *inference_;
}

const ir::Type* Graph::type_of(uint32_t node, uint32_t port) const {
  const ir::Op* op = nodes_[node].op;
  if (op == nullptr) return nodes_[node].value->type;
  if (op->results.empty()) return nullptr;
  const bool is_tuple = op->results.size() == 1;
  if (!is_tuple && port >= op->results.size()) return nullptr;
  const ir::ValueId result = op->results[is_tuple ? 0 : port];
  const ir::Type* type = module_[result].type;
  if (type == nullptr || (type->kind == ir::Type::Kind::Tensor && !type->ranked))
    type = inference().type(result);
  return type != nullptr && is_tuple && port < type->elements.size() ? type->elements[port] : type;
}

const Features& Graph::features() const {
  std::call_once(has_features_, [&] { features_ = features_of(*this); });
  return features_;
}

}  // namespace irscope::diff
