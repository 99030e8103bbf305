#include "series/lineage.h"

#include <fmt/core.h>

#include "diff/checker/describe.h"
#include "diff/equality.h"
#include "diff/wrappers.h"

namespace irscope::series {
namespace {

const ir::Type* type_on(const diff::Graph& graph, const diff::Edge& edge) {
  const diff::Node& producer = graph[edge.node];
  if (producer.op == nullptr) return producer.value->type;
  return edge.port < producer.op->results.size() ? graph.module()[producer.op->results[edge.port]].type
                                                 : nullptr;
}

bool differ(Str a, Str b) { return !a.empty() && !b.empty() && a != b; }

std::string form_of(const ir::Type& type) {
  return fmt::format("{} {}", type.dtype.view(), type.layout.view());
}

void find_disagreements(const diff::Graph& graph, Snapshot& snapshot) {
  diff::Describer describer(graph.module());
  for (uint32_t user = 0; user < graph.module().ops().size(); ++user) {
    for (const diff::Edge& edge : graph.inputs(user)) {
      const ir::Type* wanted = edge.is_control() ? nullptr : graph[user].op->operands[edge.slot].expected;
      const ir::Type* given =
          wanted != nullptr && graph[edge.node].op != nullptr ? type_on(graph, edge) : nullptr;
      if (given == nullptr || given->hash == wanted->hash) continue;
      // Two names for one arrangement, such as ND and NCHW, need no conversion.
      const bool in_layout = differ(given->layout, wanted->layout) && !diff::shapes_fit(*given, *wanted);
      if (!in_layout && !differ(given->dtype, wanted->dtype)) continue;
      snapshot.disagreements.push_back(
          {edge.node, user, differ(given->dtype, wanted->dtype), in_layout,
           fmt::format("{} gives {}, but {} wants {}", describer.op(ir::OpId(edge.node)), form_of(*given),
                       describer.op(ir::OpId(user)), form_of(*wanted))});
    }
  }
}

void find_insertions(const diff::Graph& graph, Snapshot& snapshot) {
  const auto is_added = [&](uint32_t node) {
    const uint32_t change = node < snapshot.ops.size() ? snapshot.change_of[1][node] : kNone;
    return change != kNone && snapshot.changes[change].kind == diff::Kind::Added &&
           !graph.inputs(node).empty() && !graph.users(node).empty();
  };
  for (uint32_t op = 0; op < snapshot.ops.size(); ++op) {
    if (!is_added(op) || graph[op].op->kind != ir::OpKind::Convert) continue;
    Insertion insertion = {op, op, op};
    for (int step = 0; step < 16 && is_added(insertion.producer); ++step)
      insertion.producer = graph.inputs(insertion.producer)[0].node;
    for (int step = 0; step < 16 && is_added(insertion.user); ++step)
      insertion.user = graph.users(insertion.user)[0].node;
    const ir::Type* in = type_on(graph, graph.inputs(op)[0]);
    const ir::Type* out = graph[op].value != nullptr ? graph[op].value->type : nullptr;
    insertion.changes_dtype = in == nullptr || out == nullptr || differ(in->dtype, out->dtype);
    snapshot.insertions.push_back(insertion);
  }
}

void record_changes(const Visit& visit, Snapshot& snapshot) {
  snapshot.change_of[0].assign(visit.previous->module().ops().size(), kNone);
  snapshot.same_as[0] = snapshot.change_of[0];
  for (const diff::Change& change : visit.diff->changes) {
    if (change.kind == diff::Kind::Same) {
      snapshot.same_as[0][change.before[0].index] = change.after[0].index;
      snapshot.same_as[1][change.after[0].index] = change.before[0].index;
      continue;
    }
    for (ir::OpId op : change.before) snapshot.change_of[0][op.index] = snapshot.changes.size();
    for (ir::OpId op : change.after) snapshot.change_of[1][op.index] = snapshot.changes.size();
    if (change.twin && change.before.empty())
      snapshot.copies.emplace(change.twin.index, snapshot.changes.size());
    snapshot.changes.push_back(
        {change.kind, change.before, change.after, change.reason, change.details, change.twin});
  }
  for (const auto& [before, after] :
       diff::paired_wrappers(*visit.diff, visit.previous->module(), visit.graph->module())) {
    if (snapshot.change_of[0][before.index] != kNone || snapshot.change_of[1][after.index] != kNone) continue;
    snapshot.same_as[0][before.index] = after.index;
    snapshot.same_as[1][after.index] = before.index;
  }
}

}  // namespace

Snapshot snapshot_of(const Visit& visit) {
  Snapshot snapshot = {visit.stage, visit.error};
  if (visit.graph == nullptr) return snapshot;
  const ir::Module& module = visit.graph->module();
  if (module.is_partial()) snapshot.damage = module.warnings()[0];
  snapshot.ops.reserve(module.ops().size());
  for (const ir::Op& op : module.ops()) {
    snapshot.ops.push_back({module.id(op).index, op.name.string(), op.type.string()});
    if (std::vector<ir::OpId> inner = diff::wrapped_ops(module, module.id(op)); !inner.empty())
      snapshot.wrapped[module.id(op).index] = std::move(inner);
  }
  snapshot.change_of[1].assign(module.ops().size(), kNone);
  snapshot.same_as[1] = snapshot.change_of[1];
  if (visit.diff != nullptr) record_changes(visit, snapshot);
  find_disagreements(*visit.graph, snapshot);
  find_insertions(*visit.graph, snapshot);
  return snapshot;
}

}  // namespace irscope::series
