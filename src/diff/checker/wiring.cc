#include "diff/checker/wiring.h"

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "diff/checker/folding.h"

namespace irscope::diff {
namespace {

/// The search for origins looks through at most this many values.
constexpr size_t kMostLookedThrough = 256;

enum OriginKind : uint8_t { OfValue = 1, OfRewrite, OfContents, OfName };

ir::OpId producer_of(const Context& context, Side side, const Source& source) {
  return source.value ? context.module(side)[source.value].op : ir::OpId();
}

/// Replaces the result of a duplicate op by that of the op that it repeats.
Source without_duplicate(const Context& context, Side side, Source source) {
  const ir::OpId producer = producer_of(context, side, source);
  const uint32_t twin = producer ? context.mapping.twin_of(side, producer.index) : kNone;
  const ir::Op* op = twin != kNone ? context.mapping.graph(side)[twin].op : nullptr;
  if (op != nullptr && context.module(side)[source.value].index < op->results.size())
    source.value = op->results[context.module(side)[source.value].index];
  return source;
}

/// Returns whether the value is undefined, or is the name of a function or of a symbolic size.
bool is_symbol(const ir::Module& module, ir::ValueId value) {
  return !module.home(value) && !is_stored(module, value);
}

/// Returns the op that a value belongs to: its producer, or the owner of the block that has it as an
/// argument.
ir::OpId holder_of(const ir::Module& module, ir::ValueId id) {
  const ir::Value& value = module[id];
  return value.block ? module[module[value.block].region].owner : value.op;
}

/// Adds the keys of the source itself. Returns whether it is to be looked through.
bool add_own_keys(const Context& context, Side side, const Source& source, std::vector<uint64_t>& keys) {
  if (!source.value) return false;
  const ir::Module& module = context.module(side);
  const ir::Value& value = module[source.value];
  if (is_symbol(module, source.value)) {
    keys.push_back(mix(OfName, value.name.hash()));
    return false;
  }
  const ir::ValueId other = context.other(side, source.value);
  if (other)
    keys.push_back(mix(mix(OfValue, (side == 0 ? source.value : other).index), hash_bytes(source.element)));
  if (value.data != nullptr && !value.data->elements.empty())
    keys.push_back(mix(OfContents, contents_hash(value.data)));
  if (other) return false;
  const uint32_t change = context.change_of(side, value.op);
  if (change == kNone || context.is_alone(side, value.op)) return true;
  keys.push_back(mix(OfRewrite, change));
  return false;
}

bool have_a_key_in_common(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

/// Returns whether the op reads at most one value, apart from stored ones, and has no regions.
bool has_one_input(const Context& context, Side side, ir::OpId op) {
  std::set<Source> inputs;
  for (const Read& read : context.sources(side).reads_of(context.module(side)[op])) {
    if (!is_stored(context.module(side), read.source.value)) inputs.insert(read.source);
  }
  return inputs.size() <= 1 && context.module(side)[op].regions.empty();
}

}  // namespace

std::vector<uint64_t> origins_of(const Context& context, Side side, const Source& source) {
  const ir::Module& module = context.module(side);
  std::vector<uint64_t> keys;
  std::set<Source> seen;
  std::vector<Read> queue = {{source}};
  for (size_t i = 0; i < queue.size() && seen.size() < kMostLookedThrough; ++i) {
    const Source next = without_duplicate(context, side, queue[i].source);
    if (!seen.insert(next).second || !add_own_keys(context, side, next, keys)) continue;
    for (const ir::Flow& flow : module.flows_into(next.value))
      context.sources(side).add_reads(flow.from, 0, queue);
    if (const ir::OpId producer = module[next.value].op) {
      for (const ir::Operand& operand : module[producer].operands)
        context.sources(side).add_reads(operand.value, 0, queue);
    }
  }
  return keys;
}

bool are_counterparts(const Context& context, const Source& before, const Source& after) {
  if (before.element != after.element) return false;
  if (!before.value || !after.value) return before.value == after.value;
  if (is_symbol(context.module(0), before.value) && is_symbol(context.module(1), after.value))
    return context.module(0)[before.value].name == context.module(1)[after.value].name;
  return context.other(0, before.value) == after.value;
}

void Wiring::compare(const Source* before, const Source* after, const Reader& reader) {
  if (before != nullptr && after != nullptr) {
    if (compare_stored(*before, *after) || are_counterparts(context_, *before, *after)) return;
    if (account_for(*before, *after, reader)) {
      // A rewrite may recompute a weight, so only what a kept op reads must have been folded exactly.
      if (reader.describe) check_folding(context_, {before, after}, reader.op);
      return;
    }
  }
  if (after != nullptr && is_stored(context_.module(1), after->value))
    context_.comparer.note_if_unseen(after->value);
  context_.comparer.add(Aspect::Operand, before != nullptr ? context_.describers[0].source(*before) : "",
                        after != nullptr ? context_.describers[1].source_in_full(*after) : "");
}

/// Compares two stored values by their contents. Returns false if they are not both stored, or are clearly
/// unrelated.
bool Wiring::compare_stored(const Source& before, const Source& after) {
  if (!is_stored(context_.module(0), before.value) || !is_stored(context_.module(1), after.value) ||
      before.element != after.element)
    return false;
  const ir::Value& old_value = context_.module(0)[before.value];
  const ir::Value& new_value = context_.module(1)[after.value];
  if (old_value.op && context_.change_of(0, old_value.op) == context_.change_of(1, new_value.op))
    return context_.other(0, before.value) == after.value;  // The ops' own change reports any difference.
  if (context_.other(0, before.value) != after.value) {
    const bool old_lives_on = bool{context_.other(0, before.value)};
    const bool new_was_there = bool{context_.other(1, after.value)};
    const std::optional<bool> is_same =
        context_.comparer.equality().same_contents(old_value.data, new_value.data);
    // Without contents, only their defining ops or their counterparts can tell two values apart.
    const bool is_spelled = (old_value.op && old_value.role == ir::ValueRole::Constant) ||
                            (new_value.op && new_value.role == ir::ValueRole::Constant);
    if (!is_same.has_value() && (old_lives_on || new_was_there || is_spelled)) return false;
    const bool is_plain = old_value.role == ir::ValueRole::Constant || is_same == true;
    if (old_lives_on && new_was_there && !is_plain) return false;
  }
  context_.comparer.compare_types({old_value.type, new_value.type});
  context_.comparer.compare_contents({before.value, after.value});
  return true;
}

/// Returns whether the user reads another value only because ops on the way to it were removed, added or
/// rewritten. If so, it records the replacement.
bool Wiring::account_for(const Source& before, const Source& after, const Reader& reader) {
  if (!before.value || !after.value) return false;
  const Both<Source> originals = {without_duplicate(context_, 0, before),
                                  without_duplicate(context_, 1, after)};
  Both<uint32_t> changes = {kNone, kNone};  // The changes that removed and added the values.
  for (Side side : {0, 1}) {
    const ir::ValueId value = side == 0 ? before.value : after.value;
    const ir::OpId holder = holder_of(context_.module(side), value);
    if (!context_.other(side, value) && !context_.other(side, holder))
      changes[side] = context_.change_of(side, holder);
  }
  if (changes[0] == kNone && changes[1] == kNone) return false;
  const uint32_t change = changes[changes[1] != kNone ? 1 : 0];
  if (changes[0] == changes[1] || are_counterparts(context_, originals[0], originals[1])) {
    const std::vector<ir::OpId>& new_ops = context_.diff.changes[change].after;
    const bool is_last = !new_ops.empty() && new_ops.back() == producer_of(context_, 1, after) &&
                         context_.module(1)[new_ops.back()].results.size() == 1;
    replace(change, before, after, reader, changes[1] == kNone || (changes[0] == changes[1] && is_last));
    return true;
  }
  const Both<bool> is_folded = {is_stored(context_.module(1), after.value) &&
                                    context_.is_alone(0, producer_of(context_, 0, originals[0])),
                                is_stored(context_.module(0), before.value) &&
                                    context_.is_alone(1, producer_of(context_, 1, originals[1]))};
  if (!is_folded[0] && !is_folded[1] &&
      !have_a_key_in_common(origins_of(context_, 0, before), origins_of(context_, 1, after)))
    return false;
  const bool is_bypass = changes[1] == kNone && !is_folded[0] && producer_of(context_, 0, before) &&
                         has_one_input(context_, 0, producer_of(context_, 0, before));
  replace(is_folded[0] ? changes[0] : change, before, after, reader, is_bypass);
  return true;
}

void Wiring::replace(uint32_t change, const Source& before, const Source& after, const Reader& reader,
                     bool is_minor) {
  if (is_stored(context_.module(1), after.value)) context_.comparer.note_if_unseen(after.value);
  if (!reader.describe) return;
  std::vector<Replacement>& replacements = context_.diff.changes[change].replacements;
  const auto [entry, is_new] = indices_.try_emplace({before, after}, replacements.size());
  if (is_new) {
    replacements.push_back({.before = context_.describers[0].source(before),
                            .after = context_.describers[1].source_in_full(after),
                            .is_minor = is_minor});
    replaced_[change].push_back({before, after});
  }
  replacements[entry->second].users.push_back(reader.describe());
}

std::span<const Both<Source>> Wiring::replaced_in(uint32_t change) const {
  const auto found = replaced_.find(change);
  return found == replaced_.end() ? std::span<const Both<Source>>() : found->second;
}

}  // namespace irscope::diff
