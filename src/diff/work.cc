#include "diff/work.h"

#include <algorithm>

#include "diff/vocabulary.h"

namespace irscope::diff {
namespace {

/// Only so many ops of a body are looked at, since a function may have many calls.
constexpr size_t kMostInner = 64;

Work own_work(const ir::Module& module, const ir::Op& op) {
  if (!is_compute(op.kind) || passes_through(module, op)) return {};
  if (op.kind == ir::OpKind::MatMul || op.kind == ir::OpKind::Convolution)
    return {.has_product = true, .has_function = spells_activation(module, op)};
  const Operation operation = operation_of(module, op);
  const bool is_arithmetic = operation >= Operation::Add && operation <= Operation::Negate;
  return {.has_arithmetic = is_arithmetic, .has_function = !is_arithmetic};
}

std::span<const ir::OpId> body_of(const Graph& graph, uint32_t node) {
  const ir::Module& module = graph.module();
  const ir::Op* op = graph[node].op;
  if (!graph[node].has_body || (!op->callee && module.dialect().runs_regions(*op))) return {};
  const std::vector<ir::BlockId>& blocks = module[graph.bodies_run_by(node)[0]].blocks;
  const std::span<const ir::OpId> ops = blocks.empty() ? std::span<const ir::OpId>() : module[blocks[0]].ops;
  return ops.first(std::min(ops.size(), kMostInner));
}

}  // namespace

Work& Work::operator+=(const Work& other) {
  has_product |= other.has_product;
  has_arithmetic |= other.has_arithmetic;
  has_function |= other.has_function;
  return *this;
}

/// Arithmetic is part of nearly every function, so it counts only where there is no function.
int Work::distance(const Work& other) const {
  const bool lacks_arithmetic =
      has_arithmetic != other.has_arithmetic && !has_function && !other.has_function;
  return (has_product != other.has_product ? 1 : 0) + (has_function != other.has_function ? 1 : 0) +
         (lacks_arithmetic ? 1 : 0);
}

bool computes(const Node& node) { return node.op != nullptr && !node.is_static && is_compute(node.op_kind); }

bool is_same_op_type(const Node& a, const Node& b) {
  return a.type == b.type && (a.op == nullptr || b.op == nullptr || a.op->type == b.op->type ||
                              a.op->operands.size() == b.op->operands.size());
}

Work work_of(const Graph& graph, uint32_t node) {
  const ir::Op* op = graph[node].op;
  if (op == nullptr) return {};
  const std::span<const ir::OpId> body = body_of(graph, node);
  Work work = op->callee || (!body.empty() && op->kind == ir::OpKind::Elementwise)
                  ? Work()
                  : own_work(graph.module(), *op);
  for (ir::OpId inner : body) work += own_work(graph.module(), graph.module()[inner]);
  return work;
}

Bag inner_ops(const Graph& graph, uint32_t node) {
  Bag bag;
  for (ir::OpId inner : body_of(graph, node)) {
    const Node& op = graph[inner.index];
    if (op.kind == Node::Kind::Op && !op.is_static && !op.is(ir::OpKind::Yield)) bag.push_back(op.type);
  }
  // A product's body ends in a multiply and an add, which the same product under its own name does not spell
  // out.
  if (graph[node].is_matmul_or_conv()) bag.resize(bag.size() - std::min<size_t>(bag.size(), 2));
  std::ranges::sort(bag);
  return bag;
}

int distance_of(const Bag& a, const Bag& b) {
  Bag either;
  std::ranges::set_symmetric_difference(a, b, std::back_inserter(either));
  return static_cast<int>(either.size());
}

}  // namespace irscope::diff
