#include "formats/paddle/legacy_dialect.h"

#include <algorithm>
#include <array>

#include "formats/paddle/dialect.h"
#include "formats/paddle/rules.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace irscope::formats::paddle {
namespace {

/// The ops that PIR renamed or dropped.
const ir::KindTable& legacy_kinds() {
  using ir::OpKind;
  static const ir::KindTable kTable = {
      {OpKind::Constant, "fill_constant"},
      {OpKind::Convolution, "deformable_conv_v1"},
      {OpKind::MatMul, "mul matmul_v2 bilinear_tensor_product lstmp lstm_unit"},
      {OpKind::Pool, "prroi_pool spp"},
      {OpKind::Normalization, "data_norm inplace_abn"},
      {OpKind::Activation, "hard_swish hard_sigmoid hard_shrink brelu sequence_softmax"},
      {OpKind::Elementwise,
       "sum minus elementwise_add elementwise_sub elementwise_mul elementwise_div elementwise_max "
       "elementwise_min elementwise_mod elementwise_floordiv elementwise_fmax elementwise_fmin "
       "elementwise_heaviside isfinite_v2 isinf_v2 isnan_v2 tril_triu square_error_cost"},
      {OpKind::Reduce,
       "reduce_mean reduce_all reduce_any reduce_amax reduce_amin arg_max arg_min top_k top_k_v2 "
       "softmax_with_cross_entropy cross_entropy cross_entropy2"},
      {OpKind::Random, "gaussian_random gaussian_random_batch_size_like sampling_id"},
      {OpKind::Generate,
       "fill_any_like fill_zeros_like fill_constant_batch_size_like one_hot_v2 anchor_generator "
       "density_prior_box"},
      {OpKind::Reshape,
       "reshape2 flatten2 flatten_contiguous_range squeeze2 unsqueeze2 transpose2 expand_v2 expand_as_v2 "
       "pad2d nearest_interp_v2 linear_interp_v2 bilinear_interp_v2 bicubic_interp_v2 trilinear_interp_v2 "
       "grid_sampler im2sequence lod_reset sequence_expand"},
      {OpKind::Index,
       "lookup_table lookup_table_v2 where_index crop_tensor diag_v2 read_from_array write_to_array "
       "tensor_array_to_tensor lod_tensor_to_array array_to_lod_tensor split_lod_tensor merge_lod_tensor "
       "multiclass_nms multiclass_nms2"},
      {OpKind::ShapeOf, "size lod_array_length"},
      {OpKind::Convert,
       "transfer_dtype fake_quantize_range_abs_max fake_quantize_moving_average_abs_max "
       "fake_channel_wise_quantize_abs_max fake_quantize_dequantize_moving_average_abs_max "
       "fake_channel_wise_quantize_dequantize_abs_max fake_channel_wise_dequantize_max_abs"},
      {OpKind::Identity, "rnn_memory_helper share_buffer moving_average_abs_max_scale"},
      {OpKind::Branch, "conditional_block conditional_block_infer"},
      {OpKind::Loop, "recurrent"},
      {OpKind::Call, "run_program lite_engine"},
      {OpKind::Effect, "broadcast read create_py_reader create_double_buffer_reader delete_var"},
  };
  return kTable;
}

struct LegacyDefault {
  std::string_view values;  // As attr_text prints them.
  std::string_view attrs;
};

constexpr auto kLegacyDefaults = std::to_array<LegacyDefault>({
    {"false", "transpose_X transpose_Y allow_out_of_range use_stack padding_weights"},
    {"true", "is_scalar_condition"},
    {"1", "x_num_col_dims y_num_col_dims"},
    {"-1", "in_dtype out_dtype"},
});

class LegacyDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override { builder.facts().has_keywords = true; }
  std::string_view common_word(std::string_view word) const override {
    constexpr std::string_view kPrefix = "elementwise";
    return word.substr(word.starts_with(kPrefix) ? kPrefix.size() : 0);
  }
  std::vector<std::string> source_lines(const ir::Op& op) const override {
    return dialect().source_lines(op);
  }

  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return rule_of(type, kind); }
  ir::OpKind kind(std::string_view type) const override {
    std::string_view forward = type;
    while (forward.ends_with("_grad")) forward.remove_suffix(5);
    const ir::OpKind own = legacy_kinds()[forward];
    return own != ir::OpKind::Unknown ? own : dialect().kind(type);
  }

  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    const bool is_view = ir::is_among(op.type, "reshape2 flatten_contiguous_range squeeze2 unsqueeze2");
    return is_view ? 0 : ir::Dialect::shared_operand(module, op);
  }
  bool is_commutative(const ir::Op& op) const override {
    // With an axis, Y is aligned to X from there on.
    const ir::Attr* axis = find_attr(op.attrs, "axis");
    if (axis != nullptr && axis->as_int() != -1) return false;
    return ir::is_among(op.type, "sum elementwise_add elementwise_mul elementwise_max elementwise_min") ||
           dialect().is_commutative(op);
  }

  ir::AttrRole role(const ir::Op& op, const ir::Attr& attr) const override {
    const std::string_view name = attr.name();
    if (ir::is_among(name,
                     "op_role_var with_quant_attr sub_block blocks skip_eager_deletion_vars is_target "
                     "str_value original_output_grad")) {
      return ir::AttrRole::Bookkeeping;
    }
    // Up to 2.3, every op carries the switches of each kernel library. They mean something once they are set.
    const bool is_detail =
        name.starts_with("Scale_") || (name == "is_test" && op.kind != ir::OpKind::Random) ||
        ir::is_among(name,
                     "scale_x scale_y scale_out use_quantizer use_addto force_fp32_output force_cpu "
                     "place_type x_data_format "
                     "y_data_format is_sparse remote_prefetch fuse_brelu_threshold out_threshold");
    return is_detail ? ir::AttrRole::Detail : dialect().role(op, attr);
  }

  /// The versions of ops are compared through `definition_of`, so they are bookkeeping here.
  ir::AttrRole graph_role(const ir::Attr& /*attr*/) const override { return ir::AttrRole::Bookkeeping; }

  std::string definition_of(const ir::Module& module, const ir::Op& op) const override {
    const ir::Attr* versions = find_attr(module.attrs(), "op_versions");
    const ir::Attr* version = versions != nullptr ? find_attr(versions->items(), op.type) : nullptr;
    return version != nullptr && version->as_int() > 0 ? "as of version " + attr_text(*version) : "";
  }

  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    const std::string_view name = attr.name();
    const std::string text = attr_text(attr, 16);
    if (text == "[]" || text == R"("")") return true;
    if (name.starts_with("fuse_")) return text == "false" || text == "0";
    if (name == "axis" && op.kind == ir::OpKind::Elementwise) return text == "-1";
    if (name == "alpha" && op.kind == ir::OpKind::MatMul) return text == "1";
    if (op.type == "hard_swish" && attr.is_number()) return text == (name == "offset" ? "3" : "6");
    const auto row = std::ranges::find_if(
        kLegacyDefaults, [&](const LegacyDefault& known) { return ir::is_among(name, known.attrs); });
    return row != kLegacyDefaults.end() ? ir::is_among(text, row->values) : dialect().is_default(op, attr);
  }
};

}  // namespace

const ir::Dialect& legacy_dialect() {
  static const LegacyDialect kDialect;
  return kDialect;
}

}  // namespace irscope::formats::paddle
