#include "ir/parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ir/builder.h"

namespace irscope::ir {
namespace {

/// Returns "" for a region that is not a function's body, such as a loop's.
std::string_view function_name_of(const Module& module, const Region& region) {
  if (region.function) return module[region.function].name;
  if (!region.owner) {
    const Attr* name = find_attr(region.attrs, "main_function");
    return name != nullptr ? name->as_str() : region.name;
  }
  const Op& owner = module[region.owner];
  if (owner.kind == OpKind::Call) return region.name;
  // The owner may be the definition itself, as a function in a nested module is.
  return module.dialect().runs_regions(owner) || !owner.results.empty() ? Str() : owner.name;
}

RegionId body_named(const Module& module, std::string_view name) {
  std::vector<std::string> names;
  for (RegionId id(0); id.index < module.regions().size(); ++id.index) {
    const std::string_view own = module[id].blocks.empty() ? "" : function_name_of(module, module[id]);
    if (own.empty()) continue;
    if (own == name || (name.starts_with('@') && own == name.substr(1))) return id;
    names.emplace_back(own);
  }
  throw Error(fmt::format("--function: {} has no function '{}'; its functions are: {}",
                          module.source().path(), name,
                          names.empty() ? "none" : elide(join(names, ", "), 300)));
}

/// Copies a region, and all that it reaches, in the order of the original's ids.
class PartCopier {
 public:
  PartCopier(const Module& from, RegionId body, Builder& builder)
      : from_(from),
        body_(body),
        b_(builder),
        regions_(from.regions().size()),
        functions_(from.regions().size()),
        blocks_(from.blocks().size()),
        ops_(from.ops().size()),
        values_(from.values().size()) {}

  void run() {
    regions_[body_.index] = Builder::main_region();
    // The main graph cannot be called, so a function that reaches itself has calls without a callee.
    unfilled_ = {body_};
    copy_the_rest();
    if (body_ != Builder::main_region()) mark_inputs();
  }

  /// Copies only these ops of the region. Returns the originals of all the ops that it made.
  std::vector<OpId> run(std::span<const OpId> ops) {
    for (OpId op : ops) copy_op(from_[op], Builder::main_block());
    copy_the_rest();
    for (OpId op : ops) {
      const std::vector<ValueId>& yields = from_[from_[op].block].yields;
      for (ValueId result : from_[op].results) {
        const auto is_outside = [&](const Use& use) { return !ops_[use.op.index]; };
        if (std::ranges::any_of(from_.uses(result), is_outside) || std::ranges::count(yields, result) > 0)
          b_[Builder::main_block()].yields.push_back(values_[result.index]);
      }
    }
    for (ValueId argument : b_[Builder::main_block()].arguments) b_[argument].role = ValueRole::Input;
    for (ValueId id(0); id.index < b_.value_count(); ++id.index) {
      if (b_[id].role == ValueRole::Weight) b_[id].data = nullptr;
    }
    std::vector<OpId> originals(b_.op_count());
    for (OpId op(0); op.index < ops_.size(); ++op.index) {
      if (!ops_[op.index]) continue;
      originals[ops_[op.index].index] = op;
      if (from_[op].name.empty()) b_[ops_[op.index]].name = b_.str(fmt::format("id:{}", op.index));
    }
    return originals;
  }

 private:
  void copy_the_rest() {
    for (; filled_ < unfilled_.size(); ++filled_) fill(unfilled_[filled_]);
    for (const Op& op : from_.ops()) {
      if (ops_[from_.id(op).index]) connect(op, ops_[from_.id(op).index]);
    }
    for (BlockId id(0); id.index < blocks_.size(); ++id.index) {
      if (blocks_[id.index]) connect(from_[id], blocks_[id.index]);
    }
    for (const Flow& flow : from_.flows()) {
      if (blocks_[flow.block.index] && from_[flow.block].region != body_)
        b_.add_flow({flow.kind, value_for(flow.from), value_for(flow.to),
                     flow.op ? ops_[flow.op.index] : OpId(), flow.slot, blocks_[flow.block.index]});
    }
    for (const auto& [op, name] : from_.missing_controls()) {
      if (ops_[op.index]) b_.add_missing_control(ops_[op.index], name);
    }
  }

  void copy_value(ValueId from, ValueId to) {
    Value copy = from_[from];
    copy.op = b_[to].op;
    copy.block = b_[to].block;
    copy.index = b_[to].index;
    b_[to] = copy;
    values_[from.index] = to;
  }

  void fill(RegionId id) {
    const Region& region = from_[id];
    b_[regions_[id.index]].name = region.name;
    b_[regions_[id.index]].attrs =
        id == body_ && region.function ? from_[region.function].attrs : region.attrs;
    for (BlockId block : region.blocks) {
      const bool is_main = id == body_ && block == region.blocks[0];
      blocks_[block.index] = is_main ? Builder::main_block() : b_.add_block(regions_[id.index]);
      for (ValueId argument : from_[block].arguments)
        copy_value(argument, b_.add_argument(blocks_[block.index]));
      for (OpId op : from_[block].ops) copy_op(from_[op], blocks_[block.index]);
    }
  }

  void copy_op(const Op& op, BlockId block) {
    const OpId id = ops_[from_.id(op).index] = b_.add_op(block, op.type, op.offset);
    Op& copy = b_[id] = op;
    copy.block = block;
    copy.results = {};
    copy.regions = {};
    const std::span<const ValueId> results = b_.add_results(id, op.results.size());
    for (size_t k = 0; k < results.size(); ++k) copy_value(op.results[k], results[k]);
    for (RegionId region : op.regions) {
      const RegionId added = b_.add_region(id, from_[region].name);
      if (regions_[region.index]) continue;  // It has become a function, for an op that launches it.
      regions_[region.index] = added;
      unfilled_.push_back(region);
    }
    if (op.callee) b_[id].callee = function_for(from_[op.callee].body);
    if (op.launched) function_for(op.launched);
  }

  FunctionId function_for(RegionId body) {
    if (!regions_[body.index]) {
      const FunctionId function = functions_[body.index] =
          b_.add_function(function_name_of(from_, from_[body]));
      if (from_[body].function) b_[function].attrs = from_[from_[body].function].attrs;
      regions_[body.index] = b_[function].body;
      unfilled_.push_back(body);
    }
    return functions_[body.index];
  }

  /// Returns the copy of a value. A value from outside the function becomes one more input, unless it is a
  /// weight or a constant.
  ValueId value_for(ValueId id) {
    if (!id) return id;
    if (!values_[id.index]) {
      const bool is_captured = from_.home(id) && from_[id].role <= ValueRole::Input;
      copy_value(id,
                 is_captured ? b_.add_argument(Builder::main_block()) : b_.add_free_value(from_[id].role));
    }
    return values_[id.index];
  }

  void connect(const Op& op, OpId id) {
    const std::span<Operand> operands = b_.store(op.operands);
    for (Operand& operand : operands) operand.value = value_for(operand.value);
    std::vector<OpId> controls;
    for (OpId before : op.control_inputs) {
      if (ops_[before.index]) controls.push_back(ops_[before.index]);
    }
    b_[id].operands = operands;
    b_[id].control_inputs = b_.store<OpId>(controls);
    if (op.launched) b_[id].launched = regions_[op.launched.index];
  }

  void connect(const Block& block, BlockId id) {
    for (ValueId yield : block.yields) {
      const ValueId copy = value_for(yield);
      b_[id].yields.push_back(copy);
    }
    const std::span<OpId> jumps = b_.store(block.jumps);
    for (OpId& jump : jumps) jump = ops_[jump.index];
    b_[id].jumps = jumps;
  }

  /// Marks the arguments as inputs. An argument to which the only call passes a weight becomes that weight.
  void mark_inputs() {
    const std::vector<ValueId>& own = from_[from_[body_].blocks[0]].arguments;
    const std::vector<ValueId>& arguments = b_[Builder::main_block()].arguments;
    for (size_t k = 0; k < arguments.size(); ++k) {
      Value& argument = b_[arguments[k]];
      const std::span<const Flow> flows = k < own.size() ? from_.flows_into(own[k]) : std::span<const Flow>();
      const Value* given = flows.size() == 1 ? &from_[flows[0].from] : nullptr;
      if (given != nullptr && argument.type == nullptr) argument.type = given->type;
      if (given != nullptr && given->role == ValueRole::Weight) {
        argument.role = ValueRole::Weight;
        argument.name = given->name;
        argument.data = given->data;
      }
      if (argument.role == ValueRole::Plain) argument.role = ValueRole::Input;
      if (argument.name.empty()) argument.name = b_.str(fmt::format("arg{}", k));
    }
  }

  const Module& from_;
  RegionId body_;
  Builder& b_;
  // The copies, by the ids of the originals.
  std::vector<RegionId> regions_;
  std::vector<FunctionId> functions_;  // By the id of the body.
  std::vector<BlockId> blocks_;
  std::vector<OpId> ops_;
  std::vector<ValueId> values_;
  std::vector<RegionId> unfilled_;
  size_t filled_ = 0;
};

}  // namespace

Module function_alone(Module module, std::string_view name) {
  const RegionId body = body_named(module, name);
  const auto whole = std::make_shared<const Module>(std::move(module));
  Builder builder(whole->format(), whole->dialect(), whole->shared_source());
  builder.borrow_from(whole);
  PartCopier(*whole, body, builder).run();
  builder[Builder::main_region()].name = builder.str(function_name_of(*whole, (*whole)[body]));
  return std::move(builder).finish();
}

Part ops_alone(const std::shared_ptr<const Module>& whole, std::span<const OpId> ops) {
  Builder builder(whole->format(), whole->dialect(), whole->shared_source());
  builder.borrow_from(whole);
  std::vector<OpId> originals = PartCopier(*whole, (*whole)[(*whole)[ops[0]].block].region, builder).run(ops);
  return {std::move(builder).finish(), std::move(originals)};
}

}  // namespace irscope::ir
