#include "formats/xla/dialect.h"

#include "formats/source_lines.h"
#include "formats/xla/buffers.h"
#include "formats/xla/inputs.h"
#include "formats/xla/rules.h"
#include "ir/builder.h"

namespace irscope::formats::xla {
namespace {

/// A fusion updates an operand in place if its root updates the parameter that stands for that operand.
std::optional<uint32_t> shared_operand_of(const ir::Module& module, const ir::Op& op) {
  if (ir::is_among(op.type, "bitcast reshape dynamic-update-slice while opt-barrier")) return 0;
  if (op.type != "fusion" || op.results.empty() || module.flows_into(op.results[0]).empty())
    return std::nullopt;
  ir::ValueId value = module.flows_into(op.results[0])[0].from;
  bool is_updated = false;
  for (size_t step = 0; step < 8 && value && module[value].op; ++step) {
    const ir::Op& producer = module[module[value].op];
    if (producer.operands.empty() || !ir::is_among(producer.type, "bitcast dynamic-update-slice")) break;
    is_updated |= producer.type != "bitcast";
    value = producer.operands[0].value;
  }
  if (!is_updated || !value || module.flows_into(value).empty()) return std::nullopt;
  const ir::Flow& entry = module.flows_into(value)[0];
  return entry.kind == ir::Flow::Kind::Enter && entry.op == module.id(op) ? std::optional(entry.slot)
                                                                          : std::nullopt;
}

const ir::KindTable& opcode_kinds() {
  using enum ir::OpKind;
  static const ir::KindTable kKinds{
      {Constant, "constant"},
      {Convolution, "convolution"},
      {MatMul, "dot ragged-dot scaled-dot"},
      {Pool, "reduce-window select-and-scatter"},
      {Normalization, "batch-norm-inference batch-norm-training batch-norm-grad"},
      {Activation, "tanh logistic erf"},
      {Elementwise,
       "abs acos acosh add and asin asinh atan2 atanh cbrt ceil clamp compare complex cosh cosine "
       "count-leading-zeros divide exponential exponential-minus-one floor imag is-finite log log-plus-one "
       "map "
       "maximum minimum multiply negate not or popcnt power real reduce-precision remainder "
       "round-nearest-afz "
       "round-nearest-even rsqrt select shift-left shift-right-arithmetic shift-right-logical sign sine sinh "
       "sqrt "
       "subtract tan xor"},
      {Reduce, "reduce"},
      {Random, "rng rng-bit-generator rng-get-and-update-state"},
      {Generate, "iota partition-id replica-id"},
      {Reshape, "reshape dynamic-reshape bitcast broadcast transpose pad reverse set-dimension-size"},
      {Index, "slice dynamic-slice dynamic-update-slice gather scatter concatenate sort topk"},
      {ShapeOf, "get-dimension-size"},
      {Convert, "convert bitcast-convert stochastic-convert"},
      {Identity, "copy copy-start opt-barrier add-dependency domain"},
      {Branch, "conditional"},
      {Loop, "while"},
      {Call, "$fusion $call"},
      {Effect,
       "after-all infeed outfeed send recv all-gather all-reduce all-to-all ragged-all-to-all reduce-scatter "
       "collective-broadcast collective-permute"},
  };
  return kKinds;
}

std::string_view call_target(const ir::Op& op) {
  const ir::Attr* target = ir::find_attr(op.attrs, "custom_call_target");
  return target != nullptr ? target->as_str().view() : std::string_view();
}

class HloDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override {
    builder.facts().needs_unique_names = true;
    builder.facts().omits_layouts = true;
    if (const ir::Attr* count = ir::find_attr(builder.module().attrs(), "num_partitions"))
      builder.facts().partition_count = std::max<int64_t>(count->as_int(), 1);
    for (size_t i = 0; i < builder.op_count(); ++i) {
      ir::Op& op = builder[ir::OpId(i)];
      op.is_asynchronous = op.type.view().ends_with("-start") || op.type.view().ends_with("-update");
    }
  }
  std::vector<std::string> source_lines(const ir::Op& op) const override {
    std::vector<std::string> lines = leading_source_line(ir::find_attr(op.attrs, "source"));
    const ir::Attr* callers = ir::find_attr(op.attrs, "called_from");
    for (const ir::Attr& caller : callers != nullptr ? callers->items() : ir::Attrs())
      std::ranges::move(leading_source_line(&caller), std::back_inserter(lines));
    return lines;
  }

  ir::OpKind kind(std::string_view type) const override {
    if (type.ends_with("-done") || type.ends_with("-update")) return ir::OpKind::Effect;
    const bool starts_effect =
        type.ends_with("-start") && opcode_kinds()[type.substr(0, type.size() - 6)] == ir::OpKind::Effect;
    return starts_effect ? ir::OpKind::Effect : opcode_kinds()[type];
  }

  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return rule_of(type, kind); }
  ops::Rule loop_rule(std::string_view /*type*/) const override { return find_trip_count; }
  ir::CounterRole counter_role(const ir::Op& op) const override {
    using enum ir::CounterRole;
    static const ir::WordTable<ir::CounterRole> kRoles{{Add, "add"},    {Subtract, "subtract"},
                                                       {Less, "LT"},    {LessOrEqual, "LE"},
                                                       {Greater, "GT"}, {GreaterOrEqual, "GE"}};
    const ir::Attr* direction = op.type == "compare" ? ir::find_attr(op.attrs, "direction") : nullptr;
    return kRoles[direction != nullptr ? direction->as_str() : op.type];
  }
  std::string collective_groups(const ir::Op& op) const override {
    const std::string_view type = op.type.view().substr(0, op.type.view().rfind("-start"));
    if (!ir::is_among(type,
                      "all-gather all-reduce all-to-all ragged-all-to-all reduce-scatter "
                      "collective-broadcast collective-permute"))
      return "";
    const ir::Attr* groups =
        ir::find_attr(op.attrs, type == "collective-permute" ? "source_target_pairs" : "replica_groups");
    return groups != nullptr ? ir::attr_text(*groups) : "?";
  }
  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    return shared_operand_of(module, op);
  }
  std::string_view title(std::string_view type) const override {
    return type.substr(type.starts_with('$') ? 1 : 0);
  }
  std::string_view title_of(const ir::Op& op) const override {
    return op.type == "custom-call" && !call_target(op).empty() ? call_target(op) : title(op.type);
  }
  bool is_list_of_ops(std::string_view name) const override {
    return name.starts_with("fused_") || name.starts_with("wrapped_");
  }
  bool is_kernel(const ir::Op& op) const override {
    return op.type == "$fusion" || op.type == "fusion-start";
  }
  std::vector<ir::Allocation> allocations(const ir::Module& module) const override {
    return buffers_of(module);
  }
  bool hides_weights(const ir::Module& module) const override { return has_only_numbered_inputs(module); }

  bool is_commutative(const ir::Op& op) const override {
    return ir::is_among(op.type, "add multiply maximum minimum and or xor");
  }

  ir::AttrRole role(const ir::Op& /*op*/, const ir::Attr& attr) const override {
    static const ir::WordTable<ir::AttrRole> kRoles{
        {ir::AttrRole::Detail,
         "backend_config frontend_attributes sharding element_sharding kind channel_id use_global_device_ids "
         "api_version "
         "operand_layout_constraints output_to_operand_aliasing constrain_layout schedule statistics "
         "async_execution_thread parameter_replication indices_are_sorted unique_indices"},
        {ir::AttrRole::Bookkeeping, "op_name source called_from metadata origin buffer tuple_tables"}};
    return kRoles[attr.name()];
  }

  ir::AttrRole graph_role(const ir::Attr& attr) const override {
    if (attr.name() == "entry_computation_layout") return ir::AttrRole::Optional;
    if (attr.name() == "other_memory_spaces") return ir::AttrRole::Bookkeeping;
    return ir::is_among(attr.name(), "replica_count num_partitions input_output_alias buffer_donor")
               ? ir::AttrRole::Meaning
               : ir::AttrRole::Detail;
  }

  bool is_default(const ir::Op& /*op*/, const ir::Attr& attr) const override {
    if (attr.kind() == ir::Attr::Kind::List) return attr.items().empty();
    return attr.name().view().ends_with("_group_count") && attr.as_int() == 1;
  }
};

}  // namespace

const ir::Dialect& hlo_dialect() {
  static const HloDialect kDialect;
  return kDialect;
}

ir::OpKind custom_call_kind(const ir::Op& op) {
  using enum ir::OpKind;
  static const ir::KindTable kTargets{
      {MatMul, "__cublas$gemm __cublas$lt$matmul __cublas$lt$matmul$f8"},
      {Convolution,
       "__cudnn$convForward __cudnn$convBiasActivationForward __cudnn$convBackwardInput "
       "__cudnn$convBackwardFilter"},
      {Identity,
       "Sharding SPMDFullToShardShape SPMDShardToFullShape LayoutConstraint annotate_device_placement "
       "xla.sdy.FuncResultSharding xla.sdy.GlobalToLocalShape xla.sdy.LocalToGlobalShape"},
      {Index, "TopK"},
      {Generate, "AllocateBuffer"}};
  const ir::OpKind kind = kTargets[call_target(op)];
  const ir::Attr* has_effect = ir::find_attr(op.attrs, "custom_call_has_side_effect");
  return kind == Unknown && has_effect != nullptr && has_effect->as_int() != 0 ? Effect : kind;
}

}  // namespace irscope::formats::xla
