#include "analysis/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/quantisation.h"
#include "analysis/streams.h"
#include "base/text.h"
#include "ir/order.h"
#include "ir/summary.h"
#include "ops/inference.h"

namespace irscope::analysis {
namespace {

constexpr size_t kMostNamed = 8;

bool is_dynamic(const ir::Type* type) {
  return type != nullptr && (std::ranges::count(type->dims, -1, &ir::Dim::size) > 0 ||
                             std::ranges::any_of(type->elements, is_dynamic));
}

bool dims_fit(std::span<const ir::Dim> a, std::span<const ir::Dim> b) {
  return std::ranges::equal(
      a, b, [](const ir::Dim& x, const ir::Dim& y) { return x.size < 0 || y.size < 0 || x.size == y.size; });
}

/// Returns whether the shapes fit once one axis is dropped. A loop may slice its inputs and stack its outputs
/// along any axis.
bool fits_but_for_an_axis(std::span<const ir::Dim> more, std::span<const ir::Dim> fewer) {
  for (size_t axis = 0; axis < more.size() && more.size() == fewer.size() + 1; ++axis) {
    if (dims_fit(more.first(axis), fewer.first(axis)) &&
        dims_fit(more.subspan(axis + 1), fewer.subspan(axis)))
      return true;
  }
  return false;
}

bool types_fit(const ir::Type* a, const ir::Type* b, bool may_scan) {
  if (a == nullptr || b == nullptr || a->kind != b->kind) return true;
  if (a->kind == ir::Type::Kind::Tuple)
    return std::ranges::equal(a->elements, b->elements,
                              [](auto x, auto y) { return types_fit(x, y, false); });
  if (!a->dtype.empty() && !b->dtype.empty() && a->dtype != b->dtype) return false;
  if (!a->ranked || !b->ranked || dims_fit(a->dims, b->dims) ||
      (ir::element_count(a) == 1 && ir::element_count(b) == 1))
    return true;
  return may_scan && (fits_but_for_an_axis(a->dims, b->dims) || fits_but_for_an_axis(b->dims, a->dims));
}

class Checker {
 public:
  explicit Checker(const ir::Module& module) : module_(module), needs_(ir::needs_by_op(module)) {}

  std::vector<Finding> run(size_t most_bytes) {
    if (module_.is_partial()) add_read_error();
    find_dangling();
    find_cycles();
    for (const ir::Block& block : module_.blocks()) find_duplicates(block);
    for (const ir::Flow& flow : module_.flows()) compare_ends(flow);
    if (!module_.is_partial()) compare_counts();
    const ops::Inference inference = ops::infer(module_);
    for (const auto& [op, message] : inference.shape_errors)
      add("misfit", {op}, describe(op) + ": " + message, false);
    if (!module_.is_partial()) find_dead();  // The unread part may use any op.
    if (!module_.is_partial()) find_stream_faults();
    for (Finding& finding : check_quantisation(module_, inference, most_bytes))
      add(finding.rule, std::move(finding.ops), std::move(finding.message));
    find_dynamic();
    return std::move(findings_);
  }

 private:
  std::string describe(ir::OpId id) const { return op_text(module_, id); }

  void add(std::string_view rule, std::vector<ir::OpId> ops, std::string message, bool is_fault = true) {
    std::string location =
        ops.empty() ? module_.source().path() : module_.source().location(module_[ops[0]].offset);
    findings_.push_back({rule, is_fault, std::move(ops), std::move(location), std::move(message)});
  }

  void add_read_error() {
    const std::string& warning = module_.warnings()[0];
    const size_t path = module_.source().path().size();
    const size_t end = std::min(warning.find(": ", path + 1), warning.size() - 2);
    findings_.push_back({"unreadable", true, {}, warning.substr(0, end), warning.substr(end + 2)});
  }

  bool is_missing(ir::ValueId id) const { return id && module_[id].role == ir::ValueRole::Missing; }

  void find_dangling() {
    for (const ir::Op& op : module_.ops()) {
      for (size_t slot = 0; slot < op.operands.size(); ++slot) {
        if (!is_missing(op.operands[slot].value)) continue;
        add("dangling", {module_.id(op)},
            fmt::format("operand {} of {} is '{}', which nothing defines", slot, describe(module_.id(op)),
                        module_[op.operands[slot].value].name.view()));
      }
    }
    for (const auto& [op, name] : module_.missing_controls())
      add("dangling", {op},
          fmt::format("{} waits for '{}', which is not in the graph", describe(op), name.view()));
    for (const ir::Block& block : module_.blocks()) {
      const ir::OpId owner = module_[block.region].owner;
      for (ir::ValueId value : block.yields) {
        if (!is_missing(value) || !module_.uses(value).empty()) continue;
        add("dangling", owner ? std::vector{owner} : std::vector<ir::OpId>(),
            fmt::format("the output '{}' is defined by nothing", module_[value].name.view()));
      }
    }
  }

  std::string describe(std::span<const ir::OpId> ops) const {
    std::vector<std::string> names;
    for (ir::OpId op : ops.first(std::min(ops.size(), kMostNamed))) names.push_back(describe(op));
    return join(names, ", ") + (ops.size() > kMostNamed ? ", …" : "");
  }

  void find_stream_faults() {
    const Streams streams = streams_of(module_);
    if (!streams.has_real_streams && !streams.crossings.empty() && !module_.facts().has_logical_streams)
      add("unordered", {streams.crossings[0].to, streams.crossings[0].from},
          fmt::format("no event orders the {} across streams, which is right only before events are inserted",
                      counted(streams.crossings.size(), "edge")),
          false);
    for (const Crossing& crossing : streams.crossings) {
      if (crossing.is_ordered.value_or(true)) continue;
      add("unordered", {crossing.to, crossing.from},
          fmt::format("{} on stream {} needs {} on stream {}, and no chain of events makes it wait",
                      describe(crossing.to), *module_[crossing.to].stream, describe(crossing.from),
                      *module_[crossing.from].stream));
    }
    for (const Event& event : streams.events) {
      if (event.send && event.recv) continue;
      add("unpaired", {event.send ? event.send : event.recv},
          event.send
              ? fmt::format("{} sends event {}, which nothing waits for", describe(event.send), event.id)
              : fmt::format("{} waits for event {}, which nothing sends", describe(event.recv), event.id));
    }
    for (std::vector<ir::OpId> ops : streams.deadlocks) {
      const std::string message = "streams wait for each other in a circle: " + describe(ops);
      add("deadlock", std::move(ops), message);
    }
  }

  void find_cycles() {
    for (std::vector<ir::OpId>& ops : ir::cycles_of(needs_)) {
      const std::string message =
          ops.size() == 1 ? describe(ops[0]) + " needs its own result"
                          : fmt::format("{} need each other: {}", counted(ops.size(), "op"), describe(ops));
      add("cycle", std::move(ops), message);
    }
  }

  /// Where ops are not referred to by name, a repeated name does no harm, and only its first repeat is
  /// reported.
  void find_duplicates(const ir::Block& block) {
    const bool is_fault = module_.facts().needs_unique_names;
    std::unordered_map<Str, std::pair<ir::OpId, size_t>> ops;
    std::unordered_map<Str, ir::OpId> results;
    for (ir::OpId id : block.ops) {
      const ir::Op& op = module_[id];
      if (op.is_syntax) continue;
      auto& [first, count] = ops.try_emplace(op.name, id, 0).first->second;
      const bool is_repeat = !op.name.empty() && ++count > 1;
      if (is_repeat && (is_fault || count == 2))
        add("duplicate", {id, first},
            fmt::format("{} has the name of the {} at {}", describe(id), module_[first].type.view(),
                        line_of(first)),
            is_fault);
      for (ir::ValueId result : is_fault && !is_repeat ? op.results : std::span<const ir::ValueId>()) {
        const Str name = module_[result].name;
        const ir::OpId producer = results.try_emplace(name, id).first->second;
        if (!name.empty() && producer != id)
          add("duplicate", {id, producer},
              fmt::format("{} defines '{}' again, after {}", describe(id), name.view(), describe(producer)));
      }
    }
  }

  std::string line_of(ir::OpId op) const {
    return std::string(
        trim(module_.source().location(module_[op].offset).substr(module_.source().path().size() + 1)));
  }

  void compare_ends(const ir::Flow& flow) {
    const ir::Region& region = module_[module_[flow.block].region];
    if (!region.owner || !module_.dialect().runs_regions(module_[region.owner])) return;
    const ir::Type* from = module_[flow.from].type;
    const ir::Type* to = module_[flow.to].type;
    if (types_fit(from, to,
                  module_[region.owner].kind == ir::OpKind::Loop && flow.kind != ir::Flow::Kind::Back))
      return;
    constexpr std::array kForms = {
        "operand {1} of {0} is {3}, but its region '{2}' takes {4}",
        "region '{2}' of {0} yields {3} as value {1}, but the result is {4}",
        "region '{2}' of {0} yields {3} as value {1}, but the next turn takes {4}"};
    add("mismatch", {flow.op ? flow.op : region.owner},
        fmt::format(fmt::runtime(kForms[static_cast<size_t>(flow.kind)]), describe(region.owner), flow.slot,
                    region.name.view(), ir::type_text(from), ir::type_text(to)));
  }

  void compare_counts() {
    for (const ir::Block& block : module_.blocks()) {
      const ir::Region& region = module_[block.region];
      if (!region.owner || module_[region.owner].kind != ir::OpKind::Branch || block.yields.empty()) continue;
      const size_t results = module_[region.owner].results.size();
      // A result that no region yields, such as a handle for the gradient, does harm only if it is used.
      const auto is_used = [&](ir::ValueId id) {
        return !module_.uses(id).empty() && module_[id].index >= block.yields.size();
      };
      if (block.yields.size() <= results && std::ranges::none_of(module_[region.owner].results, is_used))
        continue;
      add("mismatch", {region.owner},
          fmt::format("region '{}' of {} yields {}, but the op has {}", region.name.view(),
                      describe(region.owner), counted(block.yields.size(), "value"),
                      counted(results, "result")));
    }
  }

  /// Adds the ops that a region's yields need.
  void add_yielders(const ir::Region& region, std::vector<ir::OpId>& ops) const {
    for (ir::BlockId block : region.blocks) {
      std::ranges::copy_if(module_[block].ops, std::back_inserter(ops),
                           [&](ir::OpId op) { return module_[op].kind == ir::OpKind::Yield; });
      for (ir::ValueId value : module_[block].yields) ops.push_back(value ? module_[value].op : ir::OpId());
    }
  }

  std::vector<ir::OpId> live_roots() const {
    std::vector<ir::OpId> roots;
    for (const ir::Op& op : module_.ops()) {
      const bool has_effect =
          op.kind == ir::OpKind::Effect || (op.results.empty() && op.kind != ir::OpKind::Yield);
      if (has_effect || op.kind == ir::OpKind::Output) roots.push_back(module_.id(op));
    }
    add_yielders(module_.main(), roots);
    for (const ir::Function& function : module_.functions()) add_yielders(module_[function.body], roots);
    return roots;
  }

  /// Marks what can be reached from the outputs and from ops with effects, and reports the rest.
  void find_dead() {
    if (ir::summarize(module_).outputs.empty()) return;  // A fragment declares no outputs.
    std::vector<bool> is_live(module_.ops().size());
    for (std::vector<ir::OpId> stack = live_roots(); !stack.empty();) {
      const uint32_t op = stack.back().index;
      stack.pop_back();
      if (op == kNone || is_live[op]) continue;
      is_live[op] = true;
      stack.push_back(module_.owner(ir::OpId(op)));
      for (ir::RegionId region : module_.ops()[op].regions) add_yielders(module_[region], stack);
      for (uint32_t needed : needs_[op]) stack.emplace_back(needed);
    }
    for (const ir::Op& op : module_.ops()) {
      const bool is_port = op.kind == ir::OpKind::Input || op.kind == ir::OpKind::Argument;
      if (!is_live[module_.id(op).index] && !is_port && !op.is_syntax)
        add("dead", {module_.id(op)}, describe(module_.id(op)) + " leads to no output");
    }
  }

  /// Reports only where a dynamic shape starts, since everything downstream has one too.
  void find_dynamic() {
    for (ir::ValueId id : module_[module_.main().blocks[0]].arguments) {
      if (!is_dynamic(module_[id].type)) continue;
      const std::span<const ir::Use> uses = module_.uses(id);
      add("dynamic", uses.empty() ? std::vector<ir::OpId>() : std::vector{uses[0].op},
          fmt::format("the input '{}' is {}", module_[id].name.view(), ir::type_text(module_[id].type)),
          false);
    }
    for (const ir::Op& op : module_.ops()) {
      const auto may_be_dynamic = [&](const ir::Operand& operand) {
        const ir::Type* type = operand.value ? module_[operand.value].type : nullptr;
        return operand.value && (type == nullptr || is_dynamic(type) ||
                                 (type->kind == ir::Type::Kind::Tensor && !type->ranked));
      };
      const auto result =
          std::ranges::find_if(op.results, [&](ir::ValueId id) { return is_dynamic(module_[id].type); });
      if (result == op.results.end() || op.is_syntax || op.kind == ir::OpKind::Argument ||
          std::ranges::any_of(op.operands, may_be_dynamic))
        continue;
      add("dynamic", {module_.id(op)},
          fmt::format("{} gives {}", describe(module_.id(op)), ir::type_text(module_[*result].type)), false);
    }
  }

  const ir::Module& module_;
  Buckets<> needs_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> check(const ir::Module& module, size_t most_bytes) {
  return Checker(module).run(most_bytes);
}

std::string op_text(const ir::Module& module, ir::OpId id) {
  const ir::Op& op = module[id];
  return op.name.empty() ? fmt::format("{} id:{}", op.type.view(), id.index)
                         : fmt::format("{} ({})", op.name.view(), op.type.view());
}

}  // namespace irscope::analysis
