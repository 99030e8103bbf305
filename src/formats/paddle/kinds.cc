#include "formats/paddle/kinds.h"

#include "formats/paddle/dialect.h"

namespace irscope::formats::paddle {
namespace {

using ir::OpKind;

/// By whole type, since these share names with operators: builtin.split is not pd_op.split.
const ir::KindTable& structure_kinds() {
  static const ir::KindTable kTable = {
      {OpKind::Parameter, "builtin.parameter builtin.get_parameter"},
      {OpKind::Constant, "builtin.constant"},
      {OpKind::Output, "builtin.set_parameter builtin.shadow_output"},
      {OpKind::Tuple, "builtin.combine"},
      {OpKind::Projection, "builtin.split builtin.slice"},
      {OpKind::Call, "builtin.group builtin.module"},
      {OpKind::Yield, "cf.yield cf.cond_yield"},
      {OpKind::Effect, "cf.stack_create cf.create_stack cf.tuple_push cf.tuple_pop cf.has_elements"},
  };
  return kTable;
}

/// By base name, which pd_op, cinn_op, onednn_op and the others share.
const ir::KindTable& operator_kinds() {
  static const ir::KindTable kTable = {
      {OpKind::Input, "data feed"},
      {OpKind::Output, "fetch"},
      {OpKind::Constant, "full full_int_array assign_value"},
      {OpKind::Convolution,
       "conv2d conv3d depthwise_conv2d conv2d_transpose conv3d_transpose conv2d_transpose_bias "
       "depthwise_conv2d_transpose deformable_conv fused_conv2d fused_conv3d fused_conv2d_add_act "
       "conv2d_fusion conv2d_xpu conv1d_xpu conv2d_transpose_xpu fused_scale_bias_relu_conv_bn "
       "resnet_unit sequence_conv row_conv"},
      {OpKind::MatMul,
       "matmul matmul_with_flatten bmm mv dot addmm baddbmm einsum bilinear multi_dot linear linear_v2 fc "
       "fc_xpu gemm_epilogue fused_gemm_epilogue fused_matmul fused_linear_param_grad_add "
       "fused_fc_elementwise_layernorm weight_only_linear llm_int8_linear rnn lstm gru gru_unit "
       "cudnn_lstm fusion_gru fusion_lstm flash_attn flash_attn_v3 flash_attn_unpadded "
       "flash_attn_qkvpacked flashmask_attention memory_efficient_attention "
       "variable_length_memory_efficient_attention multihead_matmul masked_multihead_attention "
       "block_multihead_attention fused_attention fused_dot_product_attention fused_feedforward "
       "fused_multi_transformer fused_moe self_dp_attention sparse_attention"},
      {OpKind::Pool,
       "pool2d pool3d lp_pool2d max_pool2d_v2 max_pool2d_with_index max_pool3d_with_index "
       "fractional_max_pool2d fractional_max_pool3d unpool unpool3d roi_align roi_pool psroi_pool "
       "sequence_pool segment_pool"},
      {OpKind::Normalization,
       "batch_norm sync_batch_norm layer_norm group_norm instance_norm rms_norm spectral_norm norm lrn "
       "affine_channel fused_batch_norm_act fused_bn_add_activation fused_bias_residual_layernorm "
       "fused_bias_dropout_residual_layer_norm fused_embedding_eltwise_layernorm fused_rms_norm_ext "
       "skip_layernorm add_group_norm_silu"},
      {OpKind::Activation,
       "relu relu6 leaky_relu prelu rrelu elu selu celu gelu silu swish mish swiglu sigmoid logsigmoid "
       "hardsigmoid hardswish hardtanh hardshrink softshrink tanh tanh_shrink stanh softplus softsign "
       "soft_relu thresholded_relu maxout softmax log_softmax fused_bias_act fused_softmax_mask "
       "fused_softmax_mask_upper_triangle"},
      {OpKind::Elementwise,
       "add add_n subtract multiply divide floor_divide remainder pow elementwise_pow maximum minimum "
       "fmax fmin scale increment clip abs sign sqrt rsqrt square reciprocal exp expm1 log log2 log10 "
       "log1p logit erf erfinv sin cos tan asin acos atan atan2 sinh cosh asinh acosh atanh ceil floor "
       "round rint trunc lerp heaviside copysign nextafter lgamma digamma polygamma i0 i1 angle conj real "
       "imag complex equal not_equal less_than less_equal greater_than greater_equal isclose isfinite "
       "isinf isnan logical_and logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor "
       "bitwise_not bitwise_left_shift bitwise_right_shift where masked_fill tril triu label_smooth "
       "bce_loss huber_loss log_loss sigmoid_cross_entropy_with_logits fused_elementwise_add "
       "fused_elementwise_sub fused_elementwise_mul fused_elementwise_div fused_elemwise_add_activation "
       "box_coder yolo_box fused_rotary_position_embedding dropout_grad sgd momentum adam adamw adagrad "
       "adadelta adamax "
       "rmsprop lamb"},
      {OpKind::Reduce,
       "sum mean max min amax amin prod all any argmax argmin logsumexp median nanmedian mode kthvalue "
       "topk argsort cumsum cumprod cummax cummin logcumsumexp p_norm l1_norm frobenius_norm "
       "squared_l2_norm dist trace mean_all reduce_as reduce_sum reduce_max reduce_min reduce_prod "
       "equal_all allclose bincount histogram accuracy cross_entropy_with_softmax nll_loss kldiv_loss"},
      {OpKind::Random,
       "uniform uniform_inplace uniform_random uniform_random_batch_size_like gaussian gaussian_inplace "
       "truncated_gaussian_random randint randperm bernoulli binomial multinomial poisson dirichlet "
       "exponential standard_gamma gumbel_softmax top_p_sampling dropout fused_dropout_add seed"},
      {OpKind::Generate,
       "full_like full_with_tensor full_batch_size_like fill zeros ones zeros_like ones_like empty "
       "empty_like arange range linspace logspace eye meshgrid one_hot sequence_mask tril_indices "
       "triu_indices prior_box create_array create_array_like"},
      {OpKind::Reshape,
       "reshape flatten squeeze unsqueeze transpose fused_transpose expand expand_as broadcast "
       "broadcast_tensors tile repeat_interleave pad pad3d flip reverse roll view_shape as_strided "
       "pixel_shuffle pixel_unshuffle channel_shuffle shuffle_channel temporal_shift fold unfold "
       "nearest_interp linear_interp bilinear_interp bicubic_interp trilinear_interp grid_sample"},
      {OpKind::Index,
       "slice strided_slice crop concat stack split split_with_num unstack unbind gather gather_nd "
       "gather_tree scatter scatter_nd_add embedding c_embedding index_select index_select_strided "
       "index_sample index_add index_put index_elementwise_get index_elementwise_put take_along_axis "
       "put_along_axis masked_select nonzero unique unique_consecutive searchsorted set_value "
       "set_value_with_tensor diag diagonal diag_embed multiplex select_input select_output array_read "
       "array_write array_pop array_to_tensor tensor_to_array slice_array slice_array_dense "
       "multiclass_nms3 matrix_nms nms"},
      {OpKind::ShapeOf, "shape shape64 numel is_empty array_length generate_shape"},
      {OpKind::Convert,
       "cast transfer_layout onednn_to_paddle_layout memcpy memcpy_h2d memcpy_d2h memcpy_d2h_multi_io "
       "copy_to as_complex as_real view_dtype quantize dequantize requantize quantize_linear "
       "dequantize_linear weight_quantize weight_dequantize fake_quantize_abs_max "
       "fake_quantize_dequantize_abs_max fake_dequantize_max_abs to_dense to_sparse_coo to_sparse_csr "
       "shard_tensor reshard"},
      {OpKind::Identity,
       "assign assign_out share_data shadow_feed shadow_feed_tensors c_identity yield_store"},
      {OpKind::Branch, "if"},
      {OpKind::Loop, "while"},
      {OpKind::Call, "pylayer group fusion jit_kernel cuda_graph tensorrt_engine"},
      {OpKind::Yield, "yield"},
      {OpKind::Effect,
       "assert print depend nop barrier save save_combine load load_combine coalesce_tensor all_reduce "
       "all_gather all_to_all reduce reduce_scatter c_allreduce_sum c_allreduce_max c_allgather "
       "c_broadcast c_concat c_split c_reducescatter mp_allreduce_sum c_sync_calc_stream "
       "c_sync_comm_stream send_v2 recv_v2 p_send p_recv"},
  };
  return kTable;
}

}  // namespace

OpKind kind_of(std::string_view type) {
  if (ir::is_among(type.substr(0, type.find('.')), "builtin cf custom_op")) return structure_kinds()[type];
  if (type == "pd_op.broadcast" || type == "pd_op.broadcast_") return OpKind::Effect;  // The collective.
  std::string_view name = base_name(type);
  for (std::string_view suffix : {"", "_grad", "_double", "_triple", "_sr", "_sp"}) {
    if (!name.ends_with(suffix)) continue;
    name.remove_suffix(suffix.size());
    if (const OpKind kind = operator_kinds()[name]; kind != OpKind::Unknown) return kind;
  }
  return OpKind::Unknown;
}

}  // namespace irscope::formats::paddle
