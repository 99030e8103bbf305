#include "formats/paddle/schema.h"

#include <array>

#include "formats/paddle/dialect.h"

namespace irscope::formats::paddle {
namespace {

struct Signature {
  std::string_view operands;
  std::string_view ops;
};

constexpr auto kSignatures = std::to_array<Signature>({
    {"x y",
     "add subtract multiply divide floor_divide remainder elementwise_pow maximum minimum fmax fmin atan2 "
     "equal not_equal less_than less_equal greater_than greater_equal logical_and logical_or logical_xor "
     "bitwise_and bitwise_or bitwise_xor matmul bmm dot swiglu expand_as"},
    {"x axis", "concat split_with_num squeeze unsqueeze sum mean max min prod argmax argmin cumsum"},
    {"x shape", "reshape expand"},
    {"input filter", "conv2d conv3d depthwise_conv2d conv3d_transpose"},
    {"x filter output_size", "conv2d_transpose depthwise_conv2d_transpose"},
    {"input filter bias residual", "fused_conv2d fused_conv2d_add_act"},
    {"input w bias", "fc"},
    {"x y bias", "fused_gemm_epilogue"},
    {"input x y", "addmm"},
    {"x y out_grad", "matmul_grad add_grad subtract_grad multiply_grad"},
    {"x weight", "embedding"},
    {"q k v fixed_seed_offset attn_mask", "flash_attn"},
    {"x kernel_size", "pool2d"},
    {"x mean variance scale bias", "batch_norm sync_batch_norm"},
    {"x scale bias", "layer_norm group_norm instance_norm"},
    {"x alpha", "prelu"},
    {"x scale", "scale"},
    {"x min max", "clip"},
    {"condition x y", "where"},
    {"x mask value", "masked_fill"},
    {"x target", "reduce_as"},
    {"x k", "topk"},
    {"x seed p", "dropout"},
    {"logits label", "cross_entropy_with_softmax"},
    {"shape min max", "uniform"},
    {"shape", "gaussian randint empty"},
    {"x value", "full_like fill"},
    {"value shape", "full_with_tensor"},
    {"output", "assign_value full"},
    {"start end step", "arange"},
    {"start stop number", "linspace"},
    {"num_rows num_columns", "eye"},
    {"x num_classes", "one_hot"},
    {"x repeat_times", "tile"},
    {"x pad_value", "pad"},
    {"x paddings", "pad3d"},
    {"x shifts", "roll"},
    {"x grid", "grid_sample"},
    {"x out_size size_tensor scale_tensor",
     "nearest_interp linear_interp bilinear_interp bicubic_interp trilinear_interp"},
    {"input starts ends", "slice"},
    {"input out_grad starts ends", "slice_grad"},
    {"x starts ends strides", "strided_slice"},
    {"x sections axis", "split"},
    {"x index axis", "gather"},
    {"x index", "gather_nd index_select index_sample"},
    {"x index updates", "scatter scatter_nd_add"},
    {"x indices value", "index_put"},
    {"arr indices", "take_along_axis"},
    {"arr indices values", "put_along_axis"},
    {"x starts ends steps", "set_value"},
    {"x values starts ends steps", "set_value_with_tensor"},
    {"array i", "array_read"},
    {"array x i", "array_write"},
    {"x ps threshold seed", "top_p_sampling"},
    {"cond data", "assert"},
    {"cond", "if while"},
});

}  // namespace

std::string_view operand_names(std::string_view type) {
  if (!ir::is_among(type.substr(0, type.find('.')), "pd_op pd onednn_op")) return {};
  for (const Signature& signature : kSignatures) {
    if (ir::is_among(base_name(type), signature.ops)) return signature.operands;
  }
  return {};
}

bool is_real_attr(std::string_view type, std::string_view name) {
  const std::string_view op = base_name(type);
  if (name == "value") return op != "full_int_array" && op != "constant";
  if (name == "offset") return op.starts_with("hard");
  if (name == "min" || name == "max") return op.starts_with("uniform");
  return ir::is_among(name,
                      "alpha beta bias delta dropout dropout_prob dropout_rate eps epsilon fuse_alpha "
                      "fuse_beta lambda mean momentum negative_slope p pad_value porder scale slope "
                      "spatial_scale std t_max t_min threshold values y");
}

bool is_string_attr(std::string_view name) {
  return ir::is_among(name,
                      "name parameter_name output_name op_name kernel_name data_format data_layout "
                      "padding_algorithm pooling_type");
}

}  // namespace irscope::formats::paddle
