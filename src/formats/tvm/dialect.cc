#include "formats/tvm/dialect.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/source_lines.h"
#include "formats/tvm/kernels.h"
#include "formats/tvm/rules.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace irscope::formats::tvm {
namespace {

using ir::is_among;
using ir::OpKind;

/// The `dyn.` and `qnn.` forms of an op are listed only where the plain one does not exist.
const ir::KindTable& relay_kinds() {
  static const ir::KindTable kKinds{
      {OpKind::Convolution,
       "nn.conv1d nn.conv2d nn.conv3d nn.conv1d_transpose nn.conv2d_transpose nn.conv3d_transpose "
       "nn.contrib_conv2d_NCHWc nn.contrib_depthwise_conv2d_NCHWc nn.deformable_conv2d nn.bitserial_conv2d "
       "nn.contrib_conv2d_winograd_without_weight_transform "
       "nn.contrib_conv3d_winograd_without_weight_transform "
       "nn.contrib_conv2d_gemm_without_weight_transform nn.conv2d_backward_weight nn.sparse_conv2d "
       "nn.contrib_conv2d_winograd_nnpack_without_weight_transform nn.correlation image.dilation2d "
       "contrib.ethosu.conv2d contrib.ethosu.depthwise_conv2d"},
      {OpKind::MatMul,
       "nn.dense nn.matmul nn.batch_matmul nn.contrib_dense_pack nn.sparse_dense nn.bitserial_dense "
       "nn.internal.sparse_dense_padded einsum"},
      {OpKind::Pool,
       "nn.max_pool1d nn.max_pool2d nn.max_pool3d nn.avg_pool1d nn.avg_pool2d nn.avg_pool3d "
       "nn.global_max_pool2d nn.global_avg_pool2d nn.adaptive_max_pool1d nn.adaptive_max_pool2d "
       "nn.adaptive_max_pool3d nn.adaptive_avg_pool1d nn.adaptive_avg_pool2d nn.adaptive_avg_pool3d "
       "contrib.adaptive_avg_pool2d contrib.adaptive_max_pool2d nn.max_pool2d_grad nn.avg_pool2d_grad "
       "vision.roi_align vision.roi_pool contrib.ethosu.pooling"},
      {OpKind::Normalization,
       "nn.batch_norm nn.layer_norm nn.instance_norm nn.group_norm nn.lrn nn.l2_normalize"},
      {OpKind::Activation,
       "nn.relu nn.leaky_relu nn.prelu nn.softmax nn.log_softmax nn.fast_softmax sigmoid tanh fast_tanh clip "
       "qnn.hardswish"},
      {OpKind::Elementwise,
       "add subtract multiply divide floor_divide trunc_divide mod floor_mod trunc_mod power maximum minimum "
       "negative abs sign exp fast_exp erf fast_erf log log2 log10 sqrt rsqrt sin cos tan sinh cosh asin "
       "acos "
       "atan asinh acosh atanh ceil floor round trunc equal not_equal less less_equal greater greater_equal "
       "logical_and logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor bitwise_not "
       "left_shift right_shift isnan isinf isfinite where nn.bias_add nn.sparse_add fixed_point_multiply "
       "fixed_point_multiply_per_axis trilu qnn.mul contrib.ethosu.binary_elementwise "
       "contrib.ethosu.unary_elementwise"},
      {OpKind::Reduce,
       "sum mean variance prod max min all any argmax argmin cumsum cumprod collapse_sum_like "
       "collapse_sum_to "
       "topk sort argsort unique searchsorted segment_sum nn.cross_entropy nn.cross_entropy_with_logits "
       "nn.nll_loss vision.non_max_suppression vision.all_class_non_max_suppression "
       "vision.regular_non_max_suppression vision.get_valid_counts vision.proposal"},
      {OpKind::Random,
       "random.threefry_generate random.threefry_split random.uniform random.normal random.multinomial"},
      {OpKind::Generate,
       "zeros ones full zeros_like ones_like full_like arange meshgrid one_hot sparse_to_dense "
       "image.affine_grid vision.multibox_prior"},
      {OpKind::Reshape,
       "reshape reshape_like contrib_reverse_reshape squeeze expand_dims transpose broadcast_to "
       "broadcast_to_like tile repeat reverse reverse_sequence sliding_window sparse_reshape "
       "nn.batch_flatten "
       "nn.pad nn.mirror_pad nn.dilate nn.upsampling nn.upsampling3d nn.depth_to_space nn.space_to_depth "
       "nn.space_to_batch_nd nn.batch_to_space_nd nn.sparse_transpose image.resize image.resize1d "
       "image.resize2d image.resize3d image.crop_and_resize image.grid_sample vision.yolo_reorg "
       "vm.reshape_tensor"},
      {OpKind::Index,
       "take gather gather_nd adv_index scatter scatter_add scatter_nd scatter_elements strided_slice "
       "strided_set slice_like concatenate stack split argwhere sequence_mask matrix_set_diag unravel_index "
       "invert_permutation sparse_fill_empty_rows nn.fifo_buffer"},
      {OpKind::ShapeOf, "shape_of ndarray_size contrib.ndarray_size vm.shape_of"},
      {OpKind::Convert,
       "cast cast_like reinterpret layout_transform auto_scheduler_layout_transform "
       "meta_schedule_layout_transform device_copy nn.bitpack qnn.quantize qnn.dequantize qnn.requantize "
       "qnn.simulated_quantize qnn.simulated_dequantize relay.op.annotation.simulated_quantize "
       "nn.contrib_conv2d_winograd_weight_transform nn.contrib_conv3d_winograd_weight_transform "
       "nn.contrib_conv2d_gemm_weight_transform"},
      {OpKind::Identity,
       "copy nn.dropout on_device annotation.stop_fusion annotation.cast_hint annotation.checkpoint "
       "annotation.compiler_begin annotation.compiler_end annotation.bitpack_start annotation.bitpack_end "
       "contrib.ethosu.identity"},
      {OpKind::Branch, "$if $match"},
      {OpKind::Call,
       "$call $closure call_lowered vm.invoke_tvm_op vm.shape_func memory.invoke_tvm_op memory.shape_func"},
      {OpKind::Tuple, "$tuple"},
      {OpKind::Projection, "$get"},
      {OpKind::Effect,
       "$ref $ref_read $ref_write memory.alloc_storage memory.alloc_tensor memory.kill debug"},
  };
  return kKinds;
}

struct Default {
  std::string_view attr;
  std::string_view value;  // As attr_text spells it.
  std::string_view ops;    // Empty means every op that has the attribute.
};

constexpr std::string_view kConvolutions2d =
    "nn.conv2d qnn.conv2d nn.deformable_conv2d nn.contrib_conv2d_NCHWc nn.contrib_depthwise_conv2d_NCHWc";

constexpr auto kDefaults = std::to_array<Default>({
    {"groups", "1"},
    {"deformable_groups", "1"},
    {"num_newaxis", "1"},
    {"batch_dims", "0"},
    {"data_layout", R"("NCHW")"},
    {"data_layout", R"("NCW")"},
    {"data_layout", R"("NCDHW")"},
    {"layout", R"("NCHW")"},
    {"layout", R"("NCW")"},
    {"layout", R"("NCDHW")"},
    {"kernel_layout", R"("OIHW")", kConvolutions2d},
    {"kernel_layout", R"("OIW")", "nn.conv1d"},
    {"kernel_layout", R"("OIDHW")", "nn.conv3d"},
    {"weight_layout", R"("NC")"},
    {"axis", "0", "concatenate stack split"},
    {"axis", "1", "nn.bias_add nn.batch_norm nn.instance_norm nn.group_norm nn.prelu nn.lrn"},
    {"axis", "-1",
     "nn.softmax nn.log_softmax nn.fast_softmax nn.layer_norm topk sort argsort one_hot qnn.quantize "
     "qnn.dequantize qnn.requantize"},
    {"lhs_axis", "-1"},
    {"rhs_axis", "-1"},
    {"epsilon", "1e-05", "nn.batch_norm nn.layer_norm nn.instance_norm nn.group_norm"},
    {"rate", "0.5", "nn.dropout"},
    {"mode", R"("clip")", "take"},
    {"slice_mode", R"("end")"},
    {"pad_mode", R"("constant")"},
    {"ret_type", R"("both")"},
    {"rounding", R"("None")"},
    {"compute_dtype", R"("None")"},
});

constexpr ir::Words kFalseByDefault =
    "keepdims exclude ceil_mode count_include_pad transpose_a transpose_b allowzero select_last_index "
    "unbiased";

bool is_all(const ir::Attr& list, int64_t number) {
  return list.kind() == ir::Attr::Kind::List && std::ranges::all_of(list.items(), [&](const ir::Attr& item) {
           return item.is_number() && item.as_int() == number;
         });
}

class RelayDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override {
    for (size_t i = 0; i < builder.op_count(); ++i) {
      ir::Op& op = builder[ir::OpId(i)];
      op.hides_attrs = std::ranges::any_of(op.attrs, [](const ir::Attr& attr) {
        return attr.kind() == ir::Attr::Kind::Symbol && attr.as_str().view().starts_with("meta[relay.attrs.");
      });
      if (op.type == "call_lowered" && op.regions.empty() && !op.operands.empty() && op.operands[0].value) {
        const std::string_view name = builder[op.operands[0].value].name;
        builder.facts().kernels.emplace(i, builder.str(name.substr(name.starts_with('@') ? 1 : 0)));
      }
    }
    add_kernel_facts(builder, kernel_spelling);
  }
  std::vector<std::string> source_lines(const ir::Op& op) const override {
    return leading_source_line(ir::find_attr(op.attrs, "span"));
  }

  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return relay_rule_of(type, kind); }
  bool is_list_of_ops(std::string_view name) const override { return name.starts_with("fused_"); }
  bool runs_regions(const ir::Op& op) const override {
    return op.type != "$closure" && !op.type.view().ends_with(".shape_func");
  }
  bool is_kernel(const ir::Op& op) const override {
    return runs_kernel(op.type) || ir::find_attr(op.attrs, "Primitive") != nullptr;
  }
  OpKind kind(std::string_view type) const override {
    if (type.starts_with("dyn.")) type.remove_prefix(4);
    OpKind kind = relay_kinds()[type];
    if (kind != OpKind::Unknown) return kind;
    if (type.starts_with('$')) return OpKind::Tuple;  // A constructor.
    if (!type.starts_with("qnn.")) return kind;
    kind = relay_kinds()[type.substr(1)];
    return kind != OpKind::Unknown ? kind : relay_kinds()[type.substr(4)];
  }

  std::string_view title(std::string_view type) const override {
    return type.substr(type.starts_with('$') ? 1 : 0);
  }

  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    const bool is_view = ir::is_among(op.type, "reshape squeeze expand_dims nn.batch_flatten");
    return is_view ? 0 : ir::Dialect::shared_operand(module, op);
  }
  bool is_commutative(const ir::Op& op) const override {
    return is_among(op.type,
                    "add multiply maximum minimum equal not_equal logical_and logical_or logical_xor "
                    "bitwise_and bitwise_or bitwise_xor");
  }

  bool is_serial_name(std::string_view name) const override { return name.starts_with("meta["); }

  ir::AttrRole role(const ir::Op& op, const ir::Attr& attr) const override {
    // References to the metadata are numbered anew in each dump.
    const bool is_reference =
        attr.kind() == ir::Attr::Kind::Symbol && attr.as_str().view().starts_with("meta[");
    if (is_reference || is_among(attr.name(),
                                 "hash global_symbol PartitionedFromPattern span comment attrs_type_key "
                                 "metadata relay_attrs")) {
      return ir::AttrRole::Bookkeeping;
    }
    if (is_among(attr.name(), "Primitive Composite Compiler")) return ir::AttrRole::Meaning;
    // Any other attribute of a call is its function's.
    const bool is_call = op.type == "$call" || op.type == "$closure" || runs_kernel(op.type);
    const bool is_detail =
        is_call || is_among(attr.name(),
                            "virtual_device src_virtual_device dst_virtual_device complete "
                            "auto_scheduler_rewritten_layout meta_schedule_original_shape");
    return is_detail ? ir::AttrRole::Detail : ir::AttrRole::Meaning;
  }

  ir::AttrRole graph_role(const ir::Attr& attr) const override {
    if (attr.name() == "version") return ir::AttrRole::Bookkeeping;
    if (is_among(attr.name(), "Primitive Composite Compiler pattern")) return ir::AttrRole::Meaning;
    return std::max(role({}, attr), ir::AttrRole::Detail);
  }

  bool may_write(const ir::Module& module) const override {
    return std::ranges::any_of(module.ops(), [](const ir::Op& op) {
      return op.type == "$ref_write" || op.type.view().ends_with(".invoke_tvm_op");
    });
  }
  ir::Access access(const ir::Module& /*module*/, const ir::Op& op, uint32_t slot) const override {
    if (slot == 0 && is_among(op.type, "memory.alloc_tensor vm.reshape_tensor")) return ir::Access::view();
    if (slot == 2 && op.type.view().ends_with(".invoke_tvm_op")) return ir::Access::in_place();
    return {.writes = slot == 0 && is_among(op.type, "$ref_write memory.kill")};
  }

  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    const std::string_view name = attr.name();
    if (attr.kind() == ir::Attr::Kind::None) return true;
    if (attr.kind() == ir::Attr::Kind::String && attr.as_str().empty()) return true;
    if (name == "strides" || name == "dilation") return is_all(attr, 1);
    if (name == "padding" || name == "output_padding") return is_all(attr, 0);
    if (name == "center" || name == "scale") return attr.kind() == ir::Attr::Kind::Bool && attr.as_int() == 1;
    if (is_among(name, kFalseByDefault)) return attr.is_number() && attr.as_int() == 0;
    return std::ranges::any_of(kDefaults, [&](const Default& known) {
      return known.attr == name && (known.ops.empty() || is_among(op.type, known.ops)) &&
             known.value == ir::attr_text(attr);
    });
  }
};

}  // namespace

const ir::Dialect& relay_dialect() {
  static const RelayDialect kDialect;
  return kDialect;
}

}  // namespace irscope::formats::tvm
