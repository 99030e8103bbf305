#include "formats/mlir/dialect.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/mlir/frameworks.h"
#include "formats/mlir/kinds.h"
#include "formats/mlir/memory.h"
#include "formats/mlir/rules.h"
#include "formats/mlir/trip_counts.h"
#include "formats/source_lines.h"
#include "formats/xla/inputs.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace irscope::formats::mlir {
namespace {

using ir::is_among;

struct Default {
  std::string_view values;  // As attr_text prints them. A list is a default if all its items are.
  ir::Words attrs;
};

constexpr auto kDefaults = std::to_array<Default>({
    {"none", "fastmath overflowFlags"},
    {"DEFAULT", "precision_config"},
    {"NOTYPE", "compare_type"},
    {"1",
     "window_strides lhs_dilation rhs_dilation base_dilations window_dilations feature_group_count "
     "batch_group_count strides dilations stride dilation static_strides api_version"},
    {"0", "padding pad interior_padding"},
    {"false",
     "window_reversal has_side_effect indices_are_sorted unique_indices is_stable nontemporal local_bound"},
    {R"("")", "backend_config"},
    {"",
     "called_computations broadcast_dimensions lhs_batching_dimensions rhs_batching_dimensions "
     "lhs_contracting_dimensions rhs_contracting_dimensions"},
    {R"("public")", "sym_visibility"},
});

bool is_all(const ir::Attr& attr, std::string_view values) {
  if (attr.kind() != ir::Attr::Kind::List) return is_among(ir::attr_text(attr), values);
  return std::ranges::all_of(attr.items(), [&](const ir::Attr& item) { return is_all(item, values); });
}

class MlirDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override {
    builder.facts().has_exact_numbers = true;
    builder.facts().grid_size = grid_size_of(builder.module());
  }
  std::string_view common_word(std::string_view word) const override {
    static const ir::WordTable<std::string_view> kWords{
        {"add", "addf addi addv2"}, {"sub", "subf subi rsub"}, {"mul", "mulf muli"},
        {"div", "divf realdiv"},    {"neg", "negf"},           {"pow", "powf"},
        {"softmax", "safesoftmax"}};
    return kWords[word].empty() ? word : kWords[word];
  }
  std::vector<std::string> source_lines(const ir::Op& op) const override {
    return source_line_and_callers(op.attrs, "loc");
  }
  bool is_signature(const ir::Attr& attr) const override {
    const std::string_view text = attr.as_str();
    const size_t rest = text.find_first_not_of("%, ");
    return attr.name() == "text" && rest != std::string_view::npos && text[rest] == ':';
  }

  ir::OpKind kind(std::string_view type) const override { return kind_of(type); }
  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return rule_of(type, kind); }

  ops::Rule loop_rule(std::string_view type) const override { return loop_rule_of(type); }
  ir::CounterRole counter_role(const ir::Op& op) const override { return counter_role_of(op); }

  std::string collective_groups(const ir::Op& op) const override {
    const std::string_view name = base_name(op.type);
    if (!is_hlo(op.type)) return ir::Dialect::collective_groups(op);
    if (!is_among(name,
                  "all_gather all_reduce all_to_all reduce_scatter collective_broadcast collective_permute"))
      return "";
    const ir::Attr* groups =
        ir::find_attr(op.attrs, name == "collective_permute" ? "source_target_pairs" : "replica_groups");
    return groups != nullptr ? ir::attr_text(*groups) : "?";
  }

  /// A title keeps its dialect, since lowering is a change of dialect. Only the dialects that a whole model
  /// is usually in are left out.
  std::string_view title(std::string_view type) const override {
    return is_among(dialect_of(type), "stablehlo func") && !base_name(type).empty() ? base_name(type) : type;
  }

  /// A runtime's dialect often has one op for all its routines, as in `byre.compute @ConvOp(%x, %w)`.
  std::string_view title_of(const ir::Op& op) const override {
    const ir::Attr* attr = op.regions.empty() && !op.callee ? ir::find_attr(op.attrs, "text") : nullptr;
    const std::string_view text = attr != nullptr ? attr->as_str().view() : "";
    const size_t end = text.find_first_of("( ");
    const bool names_routine = text.starts_with('@') && end != std::string_view::npos && text[end] == '(';
    return names_routine ? text.substr(1, end - 1) : title(op.type);
  }

  std::string_view bare_name(std::string_view type) const override {
    if (!type.starts_with("torch.aten.")) return ir::Dialect::bare_name(type);
    const std::string_view name = base_name(base_name(type));
    return name.substr(0, name.find('.'));
  }

  bool runs_regions(const ir::Op& op) const override {
    return op.regions.empty() || !(has_scalar_body(op.type) || is_function(op.type));
  }
  bool is_kernel(const ir::Op& op) const override {
    return has_scalar_body(op.type) || op.type == "mhlo.fusion";
  }

  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    const bool is_view = ir::is_among(base_name(op.type), "reshape expand_shape collapse_shape");
    return is_view ? 0 : ir::Dialect::shared_operand(module, op);
  }
  bool is_commutative(const ir::Op& op) const override {
    return op.kind == ir::OpKind::Elementwise && op.operands.size() == 2 && dialect_of(op.type) != "linalg" &&
           is_among(base_name(op.type),
                    "add multiply mul maximum minimum and or xor addf addi mulf muli andi ori xori maximumf "
                    "minimumf maxnumf minnumf maxsi minsi maxui minui");
  }

  ir::AttrRole role(const ir::Op& op, const ir::Attr& attr) const override {
    const std::string_view name = attr.name();
    if (is_among(name, "loc callers linalg.memoized_indexing_maps sym_name onnx_node_name"))
      return ir::AttrRole::Bookkeeping;
    // A call goes to its function's body, whatever that is named.
    if (is_among(name, "callee decomposition") && (op.callee || !op.regions.empty()))
      return ir::AttrRole::Bookkeeping;
    if (is_among(name, "operandSegmentSizes operand_segment_sizes resultSegmentSizes"))
      return ir::AttrRole::Optional;
    const bool is_detail =
        is_among(name,
                 "body indexing_maps iterator_types sym_visibility operand_layouts result_layouts "
                 "alignment lowering_config translation_info res_attrs") ||
        (contains(name, ".") && op.kind != ir::OpKind::Unknown);
    return is_detail ? ir::AttrRole::Detail : ir::AttrRole::Meaning;
  }

  ir::AttrRole graph_role(const ir::Attr& attr) const override {
    return is_among(attr.name(), "loc main_function") ? ir::AttrRole::Bookkeeping : ir::AttrRole::Detail;
  }
  /// A function that takes buffers is a kernel, and has no weights of its own to hide.
  bool hides_weights(const ir::Module& module) const override {
    const auto is_buffer = [&](ir::ValueId id) {
      return module[id].type != nullptr && module[id].type->layout.view().starts_with("memref");
    };
    if (std::ranges::any_of(module.ops(),
                            [&](const ir::Op& op) { return reads_unbound_variable(module, op); }))
      return true;
    return xla::has_only_numbered_inputs(module) &&
           std::ranges::none_of(module[module.main().blocks[0]].arguments, is_buffer);
  }

  bool may_write(const ir::Module& module) const override { return mlir::may_write(module); }
  ir::Access access(const ir::Module& module, const ir::Op& op, uint32_t slot) const override {
    return access_of(module, op, slot);
  }
  ir::SideEffect side_effect(const ir::Op& op) const override { return side_effect_of(op); }

  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    if (is_among(attr.name(), "arg_attrs res_attrs") && attr.kind() == ir::Attr::Kind::List) {
      return std::ranges::all_of(attr.items(), [](const ir::Attr& item) {
        return item.kind() == ir::Attr::Kind::Dict && item.items().empty();
      });
    }
    if (op.kind == ir::OpKind::Unknown && !is_hlo(op.type) && attr.name() != "sym_visibility") return false;
    return std::ranges::any_of(kDefaults, [&](const Default& row) {
      return is_among(attr.name(), row.attrs) && is_all(attr, row.values);
    });
  }
};

}  // namespace

const ir::Dialect& dialect() {
  static const MlirDialect kDialect;
  return kDialect;
}

}  // namespace irscope::formats::mlir
