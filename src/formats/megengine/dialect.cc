#include "formats/megengine/dialect.h"

#include <array>

#include "formats/megengine/op_types.h"
#include "formats/megengine/rules.h"
#include "ir/module.h"

namespace irscope::formats::megengine {
namespace {

struct Default {
  std::string_view values;  // As attr_text prints them.
  std::string_view attrs;
  std::string_view ops;  // Empty for any.
};

// The first row that names the attribute and the op decides. A pooling's window, stride and mode have
// defaults too, but nobody knows them by heart.
constexpr auto kDefaults = std::to_array<Default>({
    {"", "stride_h stride_w", "Pooling PoolingBackward"},
    {"1", "stride_d stride_h stride_w dilate_d dilate_h dilate_w strategy"},
    {"0",
     "pad_d pad_h pad_w seed border_val padding_val front_offset_dim0 front_offset_dim1 front_offset_dim2 "
     "front_offset_dim3 front_offset_dim4 front_offset_dim5 front_offset_dim6 back_offset_dim0 "
     "back_offset_dim1 back_offset_dim2 back_offset_dim3 back_offset_dim4 back_offset_dim5 back_offset_dim6"},
    {"false", "transposeA transposeB reverse verbose dump_default_value bidirectional"},
    {"true", "affine enable_value_infer allow_cpu_mem_fwd"},
    {"CROSS_CORRELATION", "mode"},
    {"DENSE", "sparse"},
    {"NCHW NCDHW DEFAULT", "format"},
    {"DEFAULT FLOAT", "compute_mode computeMode data_type"},
    {"IDENTITY", "nonlineMode"},
    {"CONSTANT", "padding_mode"},
    {"DIM_1C11", "param_dim"},
    {"1", "scale", "BatchNorm"},
    {"0", "bias", "BatchNorm"},
    {"7", "axis", "Reshape GetVarShape"},
    {"2147483647", "axis", "Reduce"},
    {"18446744073709551615", "workspace_limit"},
});

// These are attributes of both ops and values. Every compilation renumbers priorities and steps.
constexpr ir::Words kBookkeepingAttrs =
    "id default_name scratch priority input_update_time dfs_step_num gopt::cvprop execution_mask "
    "waiting_spec "
    "computation memory in_shapes out_shapes in_layouts nr_desc ndim comp_node flag mem_plan mem_chunk "
    "mem_readonly_fwd_src force_update_src dev_ptr prev_dev_ptr prev_dev_ptr_end static_infer_tags";

constexpr ir::Words kDetailAttrs =
    "strategy workspace_limit enable_value_infer dump_default_value allow_cpu_mem_fwd avg_factor verbose";

std::string_view mode_of(const ir::Op& op) {
  const ir::Attr* mode = is_elemwise(op) ? ir::find_attr(op.attrs, "mode") : nullptr;
  return mode != nullptr ? mode->as_str().view() : "";
}

class MegEngineDialect final : public ir::Dialect {
 public:
  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return rule_of(type, kind); }
  std::string_view common_word(std::string_view word) const override {
    static const ir::WordTable<std::string_view> kWords{{"div", "truediv"}, {"hardswish", "hswish"}};
    return kWords[word].empty() ? word : kWords[word];
  }
  ir::OpKind kind(std::string_view type) const override { return kind_of(type); }

  std::string_view title(std::string_view type) const override { return base_name(type); }

  std::string_view title_of(const ir::Op& op) const override {
    return mode_of(op).empty() ? title(op.type) : mode_of(op);
  }

  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    const bool is_view = ir::is_among(op.type, "Reshape AxisAddRemove");
    return is_view ? 0 : ir::Dialect::shared_operand(module, op);
  }
  bool is_commutative(const ir::Op& op) const override {
    return op.type == "Dot" ||
           ir::is_among(plain_mode(op),
                        "ADD MUL MAX MIN EQ NEQ AND OR XOR RMULH LOG_SUM_EXP FUSE_ADD_RELU FUSE_ADD_SIGMOID "
                        "FUSE_ADD_TANH FUSE_ADD_H_SWISH");
  }

  ir::AttrRole role(const ir::Op& op, const ir::Attr& attr) const override {
    // A holder's blob is the count of its tensors.
    if (op.kind == ir::OpKind::Parameter && attr.name() == "blobs") return ir::AttrRole::Bookkeeping;
    if (ir::is_among(attr.name(), kBookkeepingAttrs)) return ir::AttrRole::Bookkeeping;
    return ir::is_among(attr.name(), kDetailAttrs) ? ir::AttrRole::Detail : ir::AttrRole::Meaning;
  }

  ir::AttrRole graph_role(const ir::Attr& attr) const override {
    return attr.name() == "output_alias" ? ir::AttrRole::Detail : ir::AttrRole::Bookkeeping;
  }

  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    for (const Default& row : kDefaults) {
      if (!ir::is_among(attr.name(), row.attrs)) continue;
      if (row.ops.empty() || ir::is_among(base_name(op.type), row.ops))
        return ir::is_among(attr_text(attr), row.values);
    }
    return false;
  }
};

}  // namespace

const ir::Dialect& dialect() {
  static const MegEngineDialect kDialect;
  return kDialect;
}

bool is_elemwise(const ir::Op& op) { return op.type == "Elemwise" || op.type == "ElemwiseMultiType"; }

std::string_view plain_mode(const ir::Op& op) {
  const std::string_view mode = mode_of(op);
  return mode.starts_with('Q') ? mode.substr(1) : mode;
}

}  // namespace irscope::formats::megengine
