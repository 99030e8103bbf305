#include "diff/checker/rewrites.h"

#include <algorithm>
#include <unordered_set>

#include "base/hash.h"

namespace irscope::diff {
namespace {

/// A new attribute is compared with at most this many old values of its name.
constexpr size_t kMostOldAttrs = 64;

const std::vector<ir::OpId>& ops_of(const Context& context, uint32_t change, Side side) {
  return side == 0 ? context.diff.changes[change].before : context.diff.changes[change].after;
}

bool is_inside(const Context& context, uint32_t change, Side side, const Source& source) {
  return source.value && context.change_of(side, context.module(side)[source.value].op) == change;
}

/// Returns the matmul or convolution of each side, if each has exactly one. That op survives the rewrite.
std::optional<Both<const ir::Op*>> heads_of(const Context& context, uint32_t change) {
  Both<const ir::Op*> heads{};
  Both<bool> is_shared{};
  for (Side side : {0, 1}) {
    const Graph& graph = context.mapping.graph(side);
    const std::vector<ir::OpId>& ops = ops_of(context, change, side);
    const auto is_matmul_or_conv = [&](ir::OpId op) { return graph[op.index].is_matmul_or_conv(); };
    if (std::ranges::count_if(ops, is_matmul_or_conv) != 1) return std::nullopt;
    const ir::OpId head = *std::ranges::find_if(ops, is_matmul_or_conv);
    heads[side] = graph[head.index].op;
    is_shared[side] = graph.is_in_function(head.index);
  }
  // One that went into a shared function reads that function's arguments, which stand for no single value.
  return is_shared[0] == is_shared[1] ? std::optional(heads) : std::nullopt;
}

/// An attribute that only one of the two has is not reported. It may have moved into another, or be new with
/// the type.
void compare_heads(Context& context, Wiring& wiring, uint32_t change, Both<const ir::Op*> heads) {
  for (const ir::Attr& attr : heads[0]->attrs) {
    const ir::Attr* other = ir::find_attr(heads[1]->attrs, attr.name());
    const bool is_semantic = context.module(0).dialect().role(*heads[0], attr) == ir::AttrRole::Meaning;
    if (other != nullptr && is_semantic && !context.comparer.equality().same_value(attr, *other))
      context.comparer.compare_attr(heads, &attr, other);
  }
  const Both<std::vector<Read>> reads = {context.sources(0).reads_of(*heads[0]),
                                         context.sources(1).reads_of(*heads[1])};
  for (size_t i = 0; i < 2 && i < reads[0].size() && i < reads[1].size(); ++i) {
    const Read& before = reads[0][i];
    const Read& after = reads[1][i];
    if (before.slot != after.slot || is_inside(context, change, 0, before.source) ||
        is_inside(context, change, 1, after.source))
      continue;
    // Another type of op may take its bias first.
    if (heads[0]->type != heads[1]->type && reads[1].size() > 2 &&
        !is_stored(context.module(0), before.source.value) &&
        is_stored(context.module(1), after.source.value))
      continue;
    context.comparer.look_at("operand", before.slot);
    wiring.compare(&before.source, &after.source, {heads[1]});
  }
}

/// Returns what the ops read from outside the change, except for stored values, which a rewrite may
/// recompute.
std::vector<Source> data_entering(const Context& context, uint32_t change, Side side) {
  std::vector<Source> sources;
  for (ir::OpId op : ops_of(context, change, side)) {
    for (const Read& read : context.sources(side).reads_of(context.module(side)[op])) {
      if (read.source.value && !is_inside(context, change, side, read.source) &&
          !is_stored(context.module(side), read.source.value))
        sources.push_back(read.source);
    }
  }
  return sources;
}

/// Reports if the old and the new ops each read an outside value that the others do not. Only values that
/// both graphs have are considered.
void compare_outside_values(Context& context, uint32_t change) {
  const Both<std::vector<Source>> entering = {data_entering(context, change, 0),
                                              data_entering(context, change, 1)};
  Both<std::unordered_set<uint64_t>> origins;
  for (Side side : {0, 1}) {
    for (const Source& source : entering[side]) {
      for (uint64_t key : origins_of(context, side, source)) origins[side].insert(key);
    }
  }
  Both<const Source*> lone = {};
  for (Side side : {0, 1}) {
    for (const Source& source : entering[side]) {
      const ir::OpId producer = context.module(side)[source.value].op;
      const bool is_in_both =
          producer ? !context.is_alone(side, producer) : bool{context.other(side, source.value)};
      const auto is_read_there = [&](uint64_t key) { return origins[1 - side].contains(key); };
      if (is_in_both && std::ranges::none_of(origins_of(context, side, source), is_read_there))
        lone[side] = &source;
    }
  }
  if (lone[0] == nullptr || lone[1] == nullptr) return;
  context.comparer.look_at("operand");
  context.comparer.add(Aspect::Operand, context.describers[0].source(*lone[0]),
                       context.describers[1].source(*lone[1]));
}

}  // namespace

void compare_rewrite(Context& context, Wiring& wiring, uint32_t change) {
  if (const auto heads = heads_of(context, change)) compare_heads(context, wiring, change, *heads);
  if (std::ranges::count(context.comparer.details(), Aspect::Operand, &Detail::aspect) == 0)
    compare_outside_values(context, change);
}

ChangeRoles::ChangeRoles(const Context& context, uint32_t change) : context_(context), change_(change) {
  for (Side side : {0, 1}) find_roles(side, ops_of(context, change, side));
  for (ir::OpId id : ops_of(context, change, 0)) {
    const ir::Op& op = context.module(0)[id];
    if (const auto [known, is_new] = old_by_kind_.try_emplace(op.kind, &op); !is_new) known->second = nullptr;
    for (const ir::Attr& attr : ops_of(context, change, 1).empty() ? ir::Attrs() : op.attrs) {
      std::vector<const ir::Attr*>& attrs = old_attrs_[attr.name()];
      if (attrs.size() < kMostOldAttrs) attrs.push_back(&attr);
    }
  }
}

/// Visits the ops in reverse topological order, since an op's role depends on those of its users.
void ChangeRoles::find_roles(Side side, const std::vector<ir::OpId>& ops) {
  const Graph& graph = context_.mapping.graph(side);
  std::vector<ir::OpId> backwards = ops;
  std::ranges::sort(backwards, std::greater<>(), [&](ir::OpId op) { return graph.order(op.index); });
  std::unordered_map<uint32_t, uint64_t> uses;
  for (ir::OpId id : backwards) {
    const Node& node = graph[id.index];
    const uint64_t op_role = roles_[side][id.index] = mix(node.type, uses[id.index]);
    for (const Read& read : context_.sources(side).reads_of(*node.op)) {
      const uint64_t slot = node.is_commutative ? 0 : mix(read.slot, hash_bytes(read.part));
      const uint64_t read_role =
          node.is_cast_or_identity && read.slot == 0 ? uses[id.index] : mix(op_role, slot);
      if (is_inside(context_, change_, side, read.source))
        uses[context_.module(side)[read.source.value].op.index] += read_role;
      if (side != 0 ||
          (is_inside(context_, change_, 0, read.source) && !is_stored(context_.module(0), read.source.value)))
        continue;
      for (uint64_t key : origins_of(context_, 0, read.source)) old_reads_[key] += read_role;
    }
  }
}

std::optional<uint64_t> ChangeRoles::role_of(Side side, const Source& source) const {
  if (!is_inside(context_, change_, side, source))
    return side == 1 ? role_among_old_reads(source) : std::nullopt;
  const ir::Value& value = context_.module(side)[source.value];
  return mix(mix(role_of(side, value.op), value.index), hash_bytes(source.element));
}

std::optional<uint64_t> ChangeRoles::role_among_old_reads(const Source& after) const {
  for (uint64_t key : origins_of(context_, 1, after)) {
    if (const auto found = old_reads_.find(key); found != old_reads_.end()) return mix(found->second, 1);
  }
  return std::nullopt;
}

std::span<const ir::Attr* const> ChangeRoles::old_attrs(Str name) const {
  const auto found = old_attrs_.find(name);
  return found == old_attrs_.end() ? std::span<const ir::Attr* const>() : found->second;
}

const ir::Op* ChangeRoles::old_op_like(const ir::Op& after) const {
  const bool is_layer = after.kind >= ir::OpKind::Convolution && after.kind <= ir::OpKind::Normalization;
  const auto found = old_by_kind_.find(after.kind);
  return is_layer && found != old_by_kind_.end() ? found->second : nullptr;
}

}  // namespace irscope::diff
