#include "formats/tensorrt/dialect.h"

#include "ir/builder.h"
#include "ops/inference.h"

namespace irscope::formats::tensorrt {
namespace {

ops::Size window_of(const ops::Node& node) {
  ops::Size window = node.numbers("Kernel").empty() ? ops::Size() : 1;
  for (int64_t size : node.numbers("Kernel")) window = window * size;
  return window;
}

void convolution_rule(ops::Node& node) {
  const int64_t groups = std::max<int64_t>(node.number("Groups", 1), 1);
  if (node[0].rank() < 2) {
    node.work.macs = ops::Size();
  } else if (contains(lower(node.op().type), "deconv")) {
    node.work.macs = node[0].count() * window_of(node) * (node.number("OutMaps") / groups);
  } else {
    node.work.macs_each = node[0].dim(1) / groups * window_of(node);
  }
}

/// The summed dim is that of the first operand's last two which the result lacks. A fully connected layer
/// that runs as a convolution has a window.
void product_rule(ops::Node& node) {
  const ops::AbstractValue result = node.written_result();
  if (!node.numbers("Kernel").empty()) {
    convolution_rule(node);
  } else if (node[0].rank() < 2 || result.rank() < 2) {
    node.work.macs = ops::Size();
  } else {
    node.work.macs_each = node[0].dim(node[0].dim(-2) == result.dim(-2) ? -1 : -2);
  }
}

/// A layer's type names the implementation that was picked, such as `CaskGemmConvolution`, so this goes by
/// the words in it.
ir::OpKind kind_of_layer(std::string_view type) {
  using enum ir::OpKind;
  static constexpr auto kWords =
      std::to_array<std::pair<std::string_view, ir::OpKind>>({{"conv", Convolution},
                                                              {"correlation", Convolution},
                                                              {"gemm", MatMul},
                                                              {"matrixmul", MatMul},
                                                              {"fullyconnected", MatMul},
                                                              {"pool", Pool},
                                                              {"softmax", Activation},
                                                              {"activation", Activation},
                                                              {"norm", Normalization},
                                                              {"pointwise", Elementwise},
                                                              {"elementwise", Elementwise},
                                                              {"scale", Elementwise},
                                                              {"unary", Elementwise},
                                                              {"reduce", Reduce},
                                                              {"reformat", Convert},
                                                              {"cast", Convert},
                                                              {"quantize", Convert},
                                                              {"noop", Identity},
                                                              {"shuffle", Reshape},
                                                              {"resize", Reshape},
                                                              {"padding", Reshape},
                                                              {"slice", Index},
                                                              {"gather", Index},
                                                              {"concat", Index},
                                                              {"topk", Index},
                                                              {"constant", Constant},
                                                              {"signal", Effect},
                                                              {"wait", Effect}});
  const std::string name = lower(type);
  for (const auto& [word, kind] : kWords) {
    if (contains(name, word)) return kind;
  }
  return Unknown;
}

class EngineDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override { builder.facts().lists_launches = true; }
  ir::OpKind kind(std::string_view type) const override { return kind_of_layer(type); }

  ops::Rule rule(std::string_view /*type*/, ir::OpKind kind) const override {
    if (kind == ir::OpKind::Convolution) return convolution_rule;
    if (kind == ir::OpKind::MatMul) return product_rule;
    return kind == ir::OpKind::Unknown ? nullptr : +[](ops::Node& node) { node.give(node.written_result()); };
  }

  std::string_view title_of(const ir::Op& op) const override {
    const ir::Attr* plain = ir::find_attr(op.attrs, "ParameterType");
    return plain != nullptr && !plain->as_str().empty() ? plain->as_str() : op.type;
  }

  std::optional<ir::Launch> launch_of(const ir::Module& /*module*/, const ir::Op& op) const override {
    const bool is_generated = ir::is_among(op.type, "Myelin kgen fusion PointWiseV2 PointWise");
    return ir::Launch{.kernel = op.name, .is_library = !is_generated};
  }

  ir::AttrRole role(const ir::Op& /*op*/, const ir::Attr& attr) const override {
    if (ir::is_among(attr.name(), "Metadata ParameterType")) return ir::AttrRole::Bookkeeping;
    const bool is_choice =
        contains(attr.name(), "Tactic") || ir::is_among(attr.name(), "StreamId Origin Format Location");
    return is_choice ? ir::AttrRole::Detail : ir::AttrRole::Meaning;
  }

  bool hides_weights(const ir::Module& module) const override {
    return std::ranges::any_of(module.ops(), [](const ir::Op& op) { return op.kind == ir::OpKind::Unknown; });
  }
};

}  // namespace

const ir::Dialect& engine_dialect() {
  static const EngineDialect kDialect;
  return kDialect;
}

}  // namespace irscope::formats::tensorrt
