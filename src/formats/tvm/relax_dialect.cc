#include "formats/tvm/relax_dialect.h"

#include <algorithm>

#include "formats/source_lines.h"
#include "formats/tvm/dialect.h"
#include "formats/tvm/kernels.h"
#include "formats/tvm/rules.h"
#include "formats/tvm/tir.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace irscope::formats::tvm {
namespace {

/// The ops that Relay lacks, or has under another name.
const ir::KindTable& relax_kinds() {
  using enum ir::OpKind;
  static const ir::KindTable kKinds{
      {MatMul, "matmul linear outer nn.attention nn.attention_bias nn.attention_var_len"},
      {Normalization, "nn.rms_norm"},
      {Activation, "nn.gelu nn.gelu_tanh nn.silu nn.selu nn.relu6 nn.leakyrelu nn.softplus"},
      {Elementwise, "square ewise_fma log_add_exp atan2 tril triu"},
      {Reduce, "std median bucketize nn.cross_entropy_with_logits"},
      {Random, "multinomial_from_uniform"},
      {Generate, "eye eye_like hamming_window null_value"},
      {Reshape, "permute_dims flatten flip nn.pixel_shuffle memory.view"},
      {Index, "concat dynamic_strided_slice gather_elements index_tensor index_put slice_scatter nonzero"},
      {ShapeOf, "size"},
      {Convert, "astype wrap_param quantize dequantize to_vdevice tensor_to_shape shape_to_tensor"},
      {Identity,
       "$match_cast hint_on_device builtin.stop_lift_params memory.ensure_zero_offset grad.no_grad "
       "grad.start_checkpoint grad.end_checkpoint"},
      {Call,
       "call_tir call_tir_inplace call_tir_with_grad call_dps_packed call_packed call_pure_packed "
       "call_inplace_packed call_builtin_with_ctx call_py_func call_kernel vm.call_tir_dyn dist.call_tir "
       "dist.call_tir_local_view invoke_closure invoke_pure_closure make_closure prim_func"},
      {Effect,
       "print assert_op builtin.alloc_tensor memory.kill_storage memory.kill_tensor vm.alloc_storage "
       "vm.alloc_tensor vm.kill_object ccl.allreduce ccl.allgather ccl.broadcast_from_worker0 "
       "ccl.scatter_from_worker0"},
      {Elementwise, "$expr"},
  };
  return kKinds;
}

/// Most ops and attributes mean what those of the same name do in Relay.
class RelaxDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override {
    builder.facts().has_keywords = true;
    // Once memory is planned, the other ops only allocate, free and check.
    builder.facts().lists_launches = std::ranges::any_of(
        builder.module().ops(), [](const ir::Op& op) { return op.type == "call_kernel"; });
    for (size_t i = 0; i < builder.op_count(); ++i) {
      const ir::Op& op = builder[ir::OpId(i)];
      if (op.callee && op.type == "$call") {
        if (is_list_of_ops(builder[op.callee].name))
          builder.facts().kernels.emplace(i, builder[op.callee].name);
      } else if (ir::is_among(without_prefix(op.type), "call_tir call_kernel")) {
        builder.facts().kernels.emplace(i, op.name);
      }
    }
    add_kernel_facts(builder, [](std::string_view name) {
      static const ir::WordTable<std::string_view> kRenamed{{"cast", "relax.astype"},
                                                            {"transpose", "relax.permute_dims"},
                                                            {"concatenate", "relax.concat"},
                                                            {"reshape", "relax.flatten"}};
      return kernel_spelling(kRenamed[name].empty() ? name : kRenamed[name]);
    });
  }

  ops::Rule rule(std::string_view type, ir::OpKind kind) const override {
    const bool has_tir = relax_kinds()[without_prefix(type)] == ir::OpKind::Call &&
                         kind != ir::OpKind::Call && kind != ir::OpKind::Effect;
    return has_tir ? tir_rule : relax_rule_of(without_prefix(type), kind);
  }
  std::vector<std::string> source_lines(const ir::Op& op) const override {
    return leading_source_line(ir::find_attr(op.attrs, "span"));
  }

  std::optional<ir::Launch> launch_of(const ir::Module& module, const ir::Op& op) const override {
    if (const ir::Attr* code = ir::find_attr(op.attrs, "tir")) return ir::Launch{op.name, code->as_str()};
    if (op.type == "relax.call_dps_packed") return ir::Launch{.kernel = op.name, .is_library = true};
    return ir::Dialect::launch_of(module, op);
  }
  const ir::CodeSyntax* code_syntax(const ir::Attr& attr) const override {
    return attr.name() == "tir" ? &kTirSyntax : nullptr;
  }
  /// TVM names a kernel after the ops that it was made of, and adds a counter.
  std::string_view title_of(const ir::Op& op) const override {
    if (op.name.empty() || ir::find_attr(op.attrs, "tir") == nullptr) return title(op.type);
    const std::string_view name = op.name.view().substr(is_list_of_ops(op.name) ? 6 : 0);
    const size_t end = name.find_last_not_of("0123456789");
    return end != std::string_view::npos ? name.substr(0, end + 1) : op.name.view();
  }
  bool is_list_of_ops(std::string_view name) const override { return name.starts_with("fused_"); }
  bool runs_regions(const ir::Op& op) const override { return op.type != "$closure"; }
  bool is_kernel(const ir::Op& op) const override { return relay_dialect().is_kernel(op); }

  ir::OpKind kind(std::string_view type) const override {
    const ir::OpKind own = relax_kinds()[without_prefix(type)];
    return own != ir::OpKind::Unknown ? own : relay_dialect().kind(without_prefix(type));
  }

  std::string_view title(std::string_view type) const override {
    return relay_dialect().title(without_prefix(type));
  }

  bool is_serial_name(std::string_view name) const override { return name.starts_with("metadata["); }

  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    const bool is_view = ir::is_among(without_prefix(op.type), "reshape flatten squeeze expand_dims");
    return is_view ? 0 : ir::Dialect::shared_operand(module, op);
  }
  bool is_commutative(const ir::Op& op) const override {
    return ir::is_among(without_prefix(op.type),
                        "add multiply maximum minimum equal not_equal logical_and logical_or logical_xor "
                        "bitwise_and bitwise_or bitwise_xor");
  }

  ir::AttrRole role(const ir::Op& op, const ir::Attr& attr) const override {
    // A result keeps its generated name (`lv3`) under this key. An op's own attribute `name` is meaningful.
    if (attr.name() == "name" && ir::find_attr(op.attrs, "name") != &attr) return ir::AttrRole::Bookkeeping;
    // The types are on the results too.
    if (ir::is_among(attr.name(), "out_sinfo out_ty sinfo_args ty_args global_symbol span")) {
      return ir::AttrRole::Bookkeeping;
    }
    if (ir::is_among(attr.name(), "Composite Codegen")) return ir::AttrRole::Meaning;
    // Any other attribute of a call is its function's, and `func` is the op's name.
    const bool is_detail =
        op.type == "$call" || op.type == "$closure" || ir::is_among(attr.name(), "func tir private");
    return is_detail ? ir::AttrRole::Detail : ir::AttrRole::Meaning;
  }

  ir::AttrRole graph_role(const ir::Attr& attr) const override {
    return ir::is_among(attr.name(), "Composite Codegen") ? ir::AttrRole::Meaning
                                                          : std::max(role({}, attr), ir::AttrRole::Detail);
  }

  bool may_write(const ir::Module& module) const override {
    return std::ranges::any_of(module.ops(), [&](const ir::Op& op) {
      return op.kind == ir::OpKind::Effect || contains(op.type, "inplace");
    });
  }
  ir::Access access(const ir::Module& module, const ir::Op& op, uint32_t slot) const override {
    const std::string_view type = without_prefix(op.type);
    if (slot == 0 && (type.ends_with(".alloc_tensor") || type == "memory.view")) return ir::Access::view();
    if (contains(type, ".kill_")) return {.writes = true};
    const ir::Attr* in_place = ir::find_attr(op.attrs, "inplace_indices");
    const ir::OpId producer = module[op.operands[slot].value].op;
    const bool writes = in_place != nullptr
                            ? std::ranges::count(in_place->items(), slot, &ir::Attr::as_int) > 0
                            : relax_kinds()[type] == ir::OpKind::Call && producer &&
                                  module[producer].type.view().ends_with(".alloc_tensor");
    return writes ? ir::Access::in_place() : ir::Access();
  }
  ir::SideEffect side_effect(const ir::Op& op) const override {
    const bool is_opaque_call = op.kind == ir::OpKind::Effect && op.type == "relax.call_packed";
    return {.is_fence = is_opaque_call || op.type == "relax.print"};
  }

  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    const std::string_view name = attr.name();
    if (name == "out_dtype" && attr.as_str() == "void") return true;
    if (name == "out_layout") {
      const ir::Attr* layout =
          ir::find_attr(op.attrs, op.kind == ir::OpKind::Pool ? "layout" : "data_layout");
      if (layout != nullptr && layout->as_str() == attr.as_str()) return true;
    }
    if (name == "kernel_layout")
      return ir::is_among(attr.as_str(), "OIW OIHW OIDHW") && !op.type.view().ends_with("_transpose");
    if (name == "epsilon") return ir::attr_text(attr) == "1e-05";
    if (name == "axis" && op.type.view().ends_with("softmax")) return attr.as_int() == -1;
    if (name == "assume_inbound") return attr.as_int() == 0;
    return relay_dialect().is_default(op, attr);
  }

 private:
  static std::string_view without_prefix(std::string_view type) {
    return type.substr(type.starts_with("relax.") ? 6 : 0);
  }
};

}  // namespace

const ir::Dialect& relax_dialect() {
  static const RelaxDialect kDialect;
  return kDialect;
}

}  // namespace irscope::formats::tvm
