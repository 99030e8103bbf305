#include "measure/join.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/kernels.h"
#include "analysis/scopes.h"
#include "base/text.h"
#include "ir/order.h"
#include "ir/summary.h"

namespace irscope::measure {
namespace {

using Keyed = std::map<std::string, std::vector<uint32_t>>;

std::string id_key(int64_t id) { return "\n" + std::to_string(id); }  // No name starts with a newline.

/// Files the op under each key by which a profile may refer to it. The attributes that are looked up here are
/// conventions, which any reader may fill. "default_name", "func_name" and "hash", on the op or its callee,
/// are other names for the op or its kernel. "id" is the framework's number for the op.
void add_keys(const ir::Module& module, ir::OpId id, Keyed& ops) {
  const ir::Op& op = module[id];
  std::set<std::string> keys = {ir::name_or_callee(module, id).string()};
  for (const ir::Attrs attrs : {op.attrs, op.callee ? module[op.callee].attrs : ir::Attrs()}) {
    for (const char* name : {"default_name", "func_name", "hash"}) {
      if (const ir::Attr* found = ir::find_attr(attrs, name)) keys.insert(found->as_str().string());
    }
  }
  if (const ir::Attr* number = ir::find_attr(op.attrs, "id")) keys.insert(id_key(number->as_int()));
  keys.erase("");
  for (const std::string& key : keys) ops[key].push_back(id.index);
}

/// Adds the names that a profiler such as ONNX Runtime's gives to nameless ops: the type, and the index among
/// the ops that are not constants. Another order of the same ops would fit here and there by chance, so these
/// names count only if every such timing fits.
void add_made_up_names(const ir::Profile& profile, const ir::Module& module, Keyed& ops) {
  Keyed made_up;
  size_t index = 0;
  for (ir::OpId id : module[module.main().blocks[0]].ops) {
    const ir::Op& op = module[id];
    if (op.is_syntax || op.kind == ir::OpKind::Constant) continue;
    if (op.name.empty()) made_up[op.type.string() + "_" + std::to_string(index)] = {id.index};
    ++index;
  }
  const auto is_stray = [&](const ir::Timing& timing) {
    return timing.name.starts_with(timing.type + "_") &&
           parse_int(std::string_view(timing.name).substr(timing.type.size() + 1)) &&
           !made_up.contains(timing.name) && !ops.contains(timing.name);
  };
  if (profile.numbers_nameless_ops && std::ranges::none_of(profile.timings, is_stray)) ops.merge(made_up);
}

Keyed ops_by_key(const ir::Module& module) {
  const Buckets<ir::OpId> ordered = ir::ops_in_order(module);
  Keyed ops;
  for (size_t block = 0; block < ordered.keys(); ++block) {
    for (ir::OpId op : ordered[block]) add_keys(module, op, ops);
  }
  return ops;
}

/// Returns the key under which the timing's ops are filed. An id could be another graph's, so it counts only
/// if the type agrees too.
std::string key_of(const ir::Timing& timing, const Keyed& ops, const ir::Module& module) {
  if (const auto found = timing.id ? ops.find(id_key(*timing.id)) : ops.end();
      found != ops.end() && module.ops()[found->second[0]].type == timing.type)
    return found->first;
  if (ops.contains(timing.name)) return timing.name;
  const auto alias =
      std::ranges::find_if(timing.aliases, [&](const std::string& name) { return ops.contains(name); });
  return alias != timing.aliases.end() ? *alias : "";
}

bool has_other_shape(const ir::Timing& timing, const ir::Op& op, const ops::Inference& inference) {
  if (timing.output_shapes.empty() || op.results.size() != 1) return false;
  const ir::Type* type = inference.type(op.results[0]);
  return ir::element_count(type) > 1 &&
         std::ranges::none_of(timing.output_shapes, [&](const std::string& shape) {
           return shape == ir::shape_text(type) || shape == ir::shape_text(ir::logical(type));
         });
}

/// Parses a shape such as "1×3×224" or "scalar".
std::optional<ops::Numbers> dims_in(std::string_view shape) {
  constexpr std::string_view kTimes = "×";
  ops::Numbers dims;
  for (size_t at = 0; shape != "scalar" && at <= shape.size();) {
    const size_t end = std::min(shape.find(kTimes, at), shape.size());
    const std::optional<int64_t> dim = parse_int(shape.substr(at, end - at));
    if (!dim || *dim < 0) return std::nullopt;
    dims.push_back(*dim);
    at = end + kTimes.size();
  }
  return dims;
}

/// A profile omits values that are not tensors or that were prepacked, so only lists of equal length can be
/// paired.
void note_shapes(std::vector<ir::ValueId> values, const std::vector<std::string>& shapes,
                 std::unordered_map<uint32_t, ops::Numbers>& observed) {
  std::erase(values, ir::ValueId());
  for (size_t i = 0; i < values.size() && values.size() == shapes.size(); ++i) {
    if (std::optional<ops::Numbers> dims = dims_in(shapes[i]))
      observed.try_emplace(values[i].index, std::move(*dims));
  }
}

}  // namespace

OpsByTiming ops_by_name(const ir::Profile& profile, const ir::Module& module) {
  Keyed ops = ops_by_key(module);
  add_made_up_names(profile, module, ops);
  Keyed timings;
  OpsByTiming joined(profile.timings.size());
  // Ops of several graphs may have one name. A graph that was renamed since it ran is still taken for the
  // one.
  const bool knows_graph = !module.name().empty() &&
                           std::ranges::count(profile.timings, module.name().view(), &ir::Timing::graph) > 0;
  for (uint32_t i = 0; i < profile.timings.size(); ++i) {
    const ir::Timing& timing = profile.timings[i];
    if (knows_graph && !timing.graph.empty() && module.name() != timing.graph) continue;
    const std::string key = key_of(timing, ops, module);
    if (!key.empty()) timings[key].push_back(i);
    for (const std::string& origin :
         key.empty() ? std::span(timing.origins) : std::span<const std::string>()) {
      if (const auto found = ops.find(origin); found != ops.end())
        std::ranges::copy(found->second, std::back_inserter(joined[i]));
    }
  }
  for (const auto& [key, sharers] : timings) {
    const std::vector<uint32_t>& found = ops.at(key);
    for (size_t i = 0; i < sharers.size(); ++i) {
      if (sharers.size() == 1 || found.size() == 1) joined[sharers[i]] = found;
      if (sharers.size() == found.size()) joined[sharers[i]] = {found[i]};
    }
  }
  return joined;
}

void describe_timings(const ir::Profile& profile, const OpsByTiming& ops, const ir::Module& module,
                      const ops::Inference& inference, std::vector<JoinedTiming>& joined) {
  const analysis::SourceLines lines(module);
  for (size_t i = 0; i < ops.size(); ++i) {
    if (ops[i].empty()) continue;
    JoinedTiming& timing = joined[i] = {ops[i]};
    const std::vector<ir::OpId> ids(ops[i].begin(), ops[i].end());
    timing.has_other_shape = has_other_shape(profile.timings[i], module[ids[0]], inference);
    if (ids.size() > 1 && !profile.timings[i].origins.empty()) {
      // These ops are the parts of one kernel, where other lists are launches of it.
      for (ir::OpId op : ids) {
        if (const std::optional<double> work = analysis::work_of(module, inference, op))
          timing.computation = timing.computation.value_or(0) + *work;
      }
    } else if (!timing.has_other_shape) {
      timing.computation = analysis::work_of(module, inference, ids[0]);
      timing.bytes = analysis::traffic_of(module, inference, ids[0]);
    }
    for (size_t k = 0; k < ids.size() && timing.scope.empty(); ++k) {
      for (ir::OpId inner : ir::ops_within(module, ids[k])) {
        if (timing.scope.empty()) timing.scope = analysis::scope_of(module, inner);
      }
    }
    timing.sources = lines.shares_of(ids, inference);
    for (auto& [line, share] : timing.sources) line = lines.brief(line);
  }
}

std::unordered_map<uint32_t, ops::Numbers> observed_shapes(const ir::Profile& profile, const OpsByTiming& ops,
                                                           const ir::Module& module) {
  std::unordered_map<uint32_t, ops::Numbers> observed;
  for (size_t i = 0; i < ops.size(); ++i) {
    if (ops[i].size() != 1) continue;
    const ir::Op& op = module.ops()[ops[i][0]];
    std::vector<ir::ValueId> operands;
    for (const ir::Operand& operand : op.operands) operands.push_back(operand.value);
    note_shapes({op.results.begin(), op.results.end()}, profile.timings[i].output_shapes, observed);
    if (profile.calls.empty())  // A trace of types lists the inputs in an order of its own.
      note_shapes(std::move(operands), profile.timings[i].input_shapes, observed);
  }
  return observed;
}

}  // namespace irscope::measure
