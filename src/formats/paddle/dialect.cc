#include "formats/paddle/dialect.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/paddle/in_place.h"
#include "formats/paddle/kinds.h"
#include "formats/paddle/rules.h"
#include "formats/source_lines.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace irscope::formats::paddle {
namespace {

using ir::AttrRole;
using ir::is_among;

struct Default {
  std::string_view values;  // As attr_text prints them. A list is a default if all its items are.
  std::string_view attrs;
  std::string_view ops;  // Empty for any.
};

// The first row that names the attribute and the op decides.
constexpr auto kDefaults = std::to_array<Default>({
    {"true", "exclusive", "pool2d pool3d"},
    {"true", "bias_after_scale include_self largest overwrite sorted"},
    {"false",
     "accumulate adaptive approximate asvector causal ceil_mode descending exclusive fix_seed flatten "
     "global_pooling is_test keep_dim keepdim keepdims reduce_all return_softmax reverse soft_label sparse "
     "stable trainable_statistics trans_x trans_y transpose_x transpose_y use_global_stats"},
    {"1", "align_mode dilations groups strides"},
    {"0", "bias output_padding pad_value paddings seed"},
    {"0 -1", "out_d out_h out_w"},
    {"-1", "padding_idx"},
    {"-1", "axis",
     "softmax log_softmax argsort topk p_norm add_grad subtract_grad multiply_grad divide_grad"},
    {"0", "axis", "stack unstack unbind"},
    {"1e-05", "epsilon", "batch_norm sync_batch_norm layer_norm group_norm instance_norm"},
    {"1e-12", "epsilon", "p_norm"},
    {"0.9", "momentum"},
    {"0.2", "slope", "hardsigmoid"},
    {"0.5", "offset", "hardsigmoid"},
    {R"("NCHW" "NCDHW" "AnyLayout")", "data_format data_layout"},
    {R"("EXPLICIT")", "padding_algorithm"},
    {R"("nearest")", "interp_method", "nearest_interp"},
    {R"("bilinear")", "interp_method", "bilinear_interp"},
    {R"("assign")", "reduce", "put_along_axis"},
    {R"("constant")", "mode", "pad3d"},
    {R"("")", "rng_name"},
    {"Undefined", "dtype"},
    {"undefined", "place"},
    {"", "decrease_axes decrease_axis none_axes"},
    {"", "scale", "nearest_interp linear_interp bilinear_interp bicubic_interp trilinear_interp"},
});

constexpr ir::Words kBookkeepingAttrs =
    "stop_gradient struct_name op_callstack op_namescope op_id origin_id op_name comp_op_name sym_shape "
    "sym_shape_str symbolic_shape persistable is_persistable is_persisable is_distributed is_parameter "
    "need_clip trainable kernel_info group_info backward_function_id";

constexpr ir::Words kDetailAttrs =
    "place col infer_flags kernel_key kernel_name kernel_kind is_inplace op_role op_dist_attr chunk_id "
    "op_device execution_stream stream_priority scheduling_priority force_record_event event_to_record "
    "events_to_wait ring_id use_calc_stream use_cudnn use_mkldnn use_onednn mkldnn_data_type "
    "onednn_data_type exhaustive_search workspace_size_MB no_need_buffer __l_trt__";

class PirDialect final : public ir::Dialect {
 public:
  std::vector<std::string> source_lines(const ir::Op& op) const override {
    const ir::Attr* lines = ir::find_attr(op.attrs, "op_callstack");
    std::string traceback;
    for (const ir::Attr& line : lines != nullptr ? lines->items() : ir::Attrs())
      traceback.append(line.as_str().view()).append("\n");
    return frames_of_traceback(traceback);
  }
  std::string_view common_word(std::string_view word) const override {
    constexpr std::string_view kPrefix = "elementwise";
    return word.substr(word.starts_with(kPrefix) ? kPrefix.size() : 0);
  }

  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return rule_of(type, kind); }
  ir::OpKind kind(std::string_view type) const override { return kind_of(type); }

  bool is_kernel(const ir::Op& op) const override {
    return is_among(op.type, "cinn_op.fusion cinn_op.group");
  }

  std::string_view title(std::string_view type) const override {
    const std::string_view name = type.substr(type.find('.') + 1);
    return name.empty() ? type : name;
  }

  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    const bool is_view = ir::is_among(base_name(op.type), "reshape flatten squeeze unsqueeze");
    return is_view ? 0 : ir::Dialect::shared_operand(module, op);
  }
  bool is_commutative(const ir::Op& op) const override {
    return op.kind == ir::OpKind::Elementwise && !op.type.view().ends_with('_') &&
           is_among(base_name(op.type),
                    "add multiply maximum minimum fmax fmin equal not_equal logical_and logical_or "
                    "logical_xor bitwise_and bitwise_or bitwise_xor");
  }

  AttrRole role(const ir::Op& op, const ir::Attr& attr) const override {
    const std::string_view name = attr.name();
    if (is_among(name, kBookkeepingAttrs)) return AttrRole::Bookkeeping;
    if (is_among(name, kDetailAttrs)) return AttrRole::Detail;
    switch (op.kind) {
      case ir::OpKind::Input:
      case ir::OpKind::Output:
      case ir::OpKind::Parameter:  // These repeat the op's name and its result's type.
        return is_among(name, "name parameter_name output_name value shape dtype") ? AttrRole::Bookkeeping
                                                                                   : AttrRole::Meaning;
      case ir::OpKind::Normalization:  // The whole model's mode, written on every layer.
        return is_among(name, "is_test use_global_stats trainable_statistics") ? AttrRole::Detail
                                                                               : AttrRole::Meaning;
      default:
        return AttrRole::Meaning;
    }
  }

  /// A program's only attributes are the header of its file.
  AttrRole graph_role(const ir::Attr& /*attr*/) const override { return AttrRole::Bookkeeping; }

  bool may_write(const ir::Module& module) const override {
    return std::ranges::any_of(module.ops(), [](const ir::Op& op) { return bool{overwritten_by(op)}; });
  }
  ir::Access access(const ir::Module& /*module*/, const ir::Op& op, uint32_t slot) const override {
    if (op.operands[slot].value == overwritten_by(op)) return ir::Access::in_place();
    const bool is_view =
        is_among(op.type,
                 "pd_op.reshape_ pd_op.squeeze_ pd_op.unsqueeze_ pd_op.flatten_ pd_op.share_data_ "
                 "pd_op.view_shape pd_op.view_dtype pd_op.view_slice pd_op.as_strided");
    return slot == 0 && is_view ? ir::Access::view() : ir::Access();
  }

  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    for (const Default& row : kDefaults) {
      if (!is_among(attr.name(), row.attrs)) continue;
      if (!row.ops.empty() && !is_among(base_name(op.type), row.ops)) continue;
      const ir::Attrs items = attr.kind() == ir::Attr::Kind::List ? attr.items() : ir::Attrs(&attr, 1);
      return std::ranges::all_of(items,
                                 [&](const ir::Attr& item) { return is_among(attr_text(item), row.values); });
    }
    return false;
  }
};

}  // namespace

const ir::Dialect& dialect() {
  static const PirDialect kDialect;
  return kDialect;
}

std::string_view base_name(std::string_view type) {
  type.remove_prefix(type.find('.') + 1);
  if (type.ends_with('_')) type.remove_suffix(1);
  return type;
}

std::string scope_path(std::string_view written) {
  std::string path;
  path.reserve(written.size());
  for (std::string_view layer : split(written, '/')) path.append(path.empty() ? "" : "/").append(layer);
  return path;
}

}  // namespace irscope::formats::paddle
