#include "formats/torch/dialect.h"

#include <algorithm>

#include "formats/source_lines.h"
#include "formats/torch/dynamo.h"
#include "formats/torch/op_types.h"
#include "formats/torch/rules.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace irscope::formats::torch {
namespace {

/// Whether the attribute is that number, or a list that holds no other.
bool is_all(const ir::Attr& attr, double number) {
  const auto is_that_number = [&](const ir::Attr& item) {
    return item.is_number() && item.as_real() == number;
  };
  return attr.kind() == ir::Attr::Kind::List ? std::ranges::all_of(attr.items(), is_that_number)
                                             : is_that_number(attr);
}

bool overwrites(const ir::Op& op, uint32_t slot) {
  const Str port = op.operands[slot].port;
  if (port == "out" || op.type == "triton_kernel_wrapper_mutation") return true;
  if (port != op.operands[0].port || (slot > 0 && port.empty())) return false;  // The first may be a list.
  const ir::Attr* in_place = ir::find_attr(op.attrs, "inplace");
  return is_in_place(op.type) || (in_place != nullptr && in_place->as_int() != 0);
}

/// Inductor numbers its variables, in C++ and in Triton alike.
bool is_numbered_variable(std::string_view word) {
  return kDigitChars.has(word.back()) &&
         ir::is_among(word.substr(0, word.find_last_not_of("0123456789_") + 1),
                      "tmp _tmp tmp_acc x y z r ks in_ptr out_ptr in_out_ptr");
}

/// These lines hold the kernel's own name, or the settings for tuning it.
bool is_about_kernel(std::string_view line) {
  return contains(line, "RecordFunctionHandle") || line.starts_with("inductor_meta=") ||
         line.starts_with("triton_meta=");
}

constexpr ir::CodeSyntax kKernelSyntax = {is_numbered_variable, is_about_kernel};

class FxDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override {
    builder.facts().needs_unique_names = !builder.facts().lists_launches;
    builder.facts().has_exact_numbers = true;
    builder.facts().has_keywords = true;
  }
  std::string_view common_word(std::string_view word) const override {
    static const ir::WordTable<std::string_view> kWords{
        {"sub", "rsub"}, {"div", "truediv"}, {"softmax", "safesoftmax"}};
    return kWords[word].empty() ? word : kWords[word];
  }
  std::vector<std::string> source_lines(const ir::Op& op) const override {
    return source_line_and_callers(op.attrs, "source_line");
  }
  bool is_gradient_input(std::string_view name) const override { return name.starts_with("tangents_"); }

  ir::OpKind kind(std::string_view type) const override {
    return type == "$kernel" || type == "inductor.kernel" ? ir::OpKind::Call : kind_of_type(type);
  }
  bool is_kernel(const ir::Op& op) const override { return op.type == "$kernel"; }
  bool is_list_of_ops(std::string_view name) const override { return contains(name, "_fused_"); }

  std::optional<ir::Launch> launch_of(const ir::Module& module, const ir::Op& op) const override {
    if (!module.facts().lists_launches) return std::nullopt;
    const ir::Attr* names = ir::find_attr(op.attrs, "provenance");
    const ir::Attrs named = names != nullptr ? names->items() : ir::Attrs();
    if (const ir::Attr* call = ir::find_attr(op.attrs, "library_call"))
      return ir::Launch{call->as_str(), "", true, named};
    const ir::Attr* code = op.kind == ir::OpKind::Call ? ir::find_attr(op.attrs, "code") : nullptr;
    return code != nullptr ? std::optional(ir::Launch{op.name, code->as_str(), false, named}) : std::nullopt;
  }
  const ir::CodeSyntax* code_syntax(const ir::Attr& attr) const override {
    return attr.name() == "code" ? &kKernelSyntax : nullptr;
  }

  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return fx_rule(type, kind); }

  std::string_view title(std::string_view type) const override {
    if (type.starts_with('$')) return type.substr(1);
    if (const std::string_view name = function_name(type); !name.empty()) return name;
    return type.substr(0, type.size() - (type.ends_with(".default") ? 8 : 0));
  }

  bool is_serial_name(std::string_view name) const override {
    return name.starts_with("_tensor_constant") || name.starts_with("_param_constant") ||
           name.starts_with("_frozen_param");
  }

  bool runs_regions(const ir::Op& op) const override {
    return op.kind == ir::OpKind::Call || op.kind == ir::OpKind::Branch || op.kind == ir::OpKind::Loop;
  }

  bool is_commutative(const ir::Op& op) const override {
    return op.operands.size() == 2 &&
           ir::is_among(
               stem_of(op.type),
               "add mul maximum minimum eq ne and or xor logical_and logical_or logical_xor bitwise_and "
               "bitwise_or bitwise_xor") &&
           !is_in_place(op.type) && ir::find_attr(op.attrs, "alpha") == nullptr;
  }

  ir::AttrRole role(const ir::Op& /*op*/, const ir::Attr& attr) const override {
    // A message quotes the names of nodes.
    if (ir::is_among(attr.name(), "source_line callers identifier message provenance default_name"))
      return ir::AttrRole::Bookkeeping;
    // The symbols in strides are numbered anew in each graph.
    if (attr.name() == "strides" && attr.kind() == ir::Attr::Kind::Symbol)
      return contains(attr.as_str(), "s") ? ir::AttrRole::Bookkeeping : ir::AttrRole::Optional;
    const bool is_detail = ir::is_among(attr.name(),
                                        "device layout memory_format cudnn_enabled cudnn_enable "
                                        "cache_enabled subclass module code library_call");
    return is_detail ? ir::AttrRole::Detail : ir::AttrRole::Meaning;
  }

  bool hides_weights(const ir::Module& module) const override {
    const auto calls_module = [](const ir::Op& op) { return ir::find_attr(op.attrs, "module") != nullptr; };
    const std::vector<ir::ValueId>& placeholders = module[module.main().blocks[0]].arguments;
    const auto is_weight = [&](ir::ValueId id) { return module[id].role == ir::ValueRole::Weight; };
    const auto is_numbered = [&](ir::ValueId id) { return placeholder_number(module[id].name).has_value(); };
    return std::ranges::any_of(module.ops(), calls_module) ||
           (std::ranges::any_of(placeholders, is_numbered) && std::ranges::none_of(placeholders, is_weight));
  }

  bool may_write(const ir::Module& module) const override {
    return std::ranges::any_of(module.ops(), [](const ir::Op& op) {
      for (uint32_t slot = 0; slot < op.operands.size(); ++slot) {
        if (overwrites(op, slot)) return true;
      }
      return false;
    });
  }
  ir::Access access(const ir::Module& /*module*/, const ir::Op& op, uint32_t slot) const override {
    if (overwrites(op, slot)) return ir::Access::in_place();
    return slot == 0 && may_be_view(op.type) ? ir::Access::view() : ir::Access();
  }

  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    const std::string_view name = attr.name();
    // Where the parameters are not known, a None matters because it sets the position of the arguments after
    // it.
    if (attr.kind() == ir::Attr::Kind::None) return !name.starts_with("arg") || !parse_int(name.substr(3));
    if (name == "layout") return attr.as_str() == "torch.strided";
    if (name == "stride") return op.kind == ir::OpKind::Convolution && is_all(attr, 1);
    if (name == "alpha") return op.kind != ir::OpKind::Activation && is_all(attr, 1);
    if (name == "step" || name == "dilation" || name == "groups") return is_all(attr, 1);
    return ir::is_among(name,
                        "padding output_padding transposed keepdim ceil_mode inplace pin_memory non_blocking "
                        "requires_grad half_to_float dropout_p is_causal return_indices accumulate sparse "
                        "scale_grad_by_freq") &&
           is_all(attr, 0);
  }
};

}  // namespace

const ir::Dialect& fx_dialect() {
  static const FxDialect kDialect;
  return kDialect;
}

}  // namespace irscope::formats::torch
