#include "formats/onnx/rules.h"

#include <algorithm>

#include "ops/elementwise.h"
#include "ops/indexing.h"
#include "ops/movement.h"

namespace irscope::formats::onnx {
namespace {

using namespace ops;  // NOLINT(google-build-using-namespace): rules are written in its vocabulary.

std::string_view dtype_or(const Node& n, std::string_view attr, std::string_view otherwise) {
  return n.text(attr,
                n.number(attr) != 0 ? "" : otherwise);  // A number is a dtype that the reader does not know.
}

void constant_rule(Node& n) {
  for (const char* name : {"value_int", "value_ints"}) {
    if (n.find(name) != nullptr) n.give(n.attr(name));
  }
  for (const char* name : {"value_float", "value_floats"}) {
    if (n.find(name) != nullptr) n.give(cast(n.attr(name), "float32"));
  }
}

/// Before opset 7 only the second operand broadcasts, from a given axis on.
template <Fold Operation>
void arithmetic_rule(Node& n) {
  if (n.flag("broadcast")) {
    n.give(n[0].like(Operation >= Fold::Equal ? "bool" : ""));
  } else {
    fold_operands(n, Operation);
  }
}

void shape_rule(Node& n) {
  const std::optional<Size> end =
      n.find("end") != nullptr ? std::optional(Size(n.number("end"))) : std::nullopt;
  n.give(slice(shape_of(n[0]), {{0, n.number("start"), end}}));
}

void constant_of_shape_rule(Node& n) {
  const AbstractValue value =
      n.find("value") != nullptr ? n.attr("value") : AbstractValue::scalar(0, "float32");
  n.give(filled(n[0], value, value.dtype));
}

void split_rule(Node& n) {
  const AbstractValue sizes = n.arg("split", 1);
  const size_t count = n.result_count();
  n.give_each(sizes.is_absent() ? split_evenly(n[0], n.number("axis"), static_cast<int64_t>(count))
                                : split(n[0], n.number("axis"), sizes.sizes().value_or(Sizes(count))));
}

/// Replaces the dims at the attribute "axes", or else all dims, by what `size` returns.
AbstractValue with_dims_at_axes(const Node& n, const std::function<Size(size_t index, int64_t axis)>& size) {
  const Numbers axes = n.numbers("axes");
  AbstractValue result = n[0].like();
  for (size_t i = 0; i < (axes.empty() ? result.rank() : axes.size()); ++i) {
    const int64_t axis = axes.empty() ? static_cast<int64_t>(i) : axes[i];
    result = result.with_dim(axis, size(i, axis));
  }
  return result;
}

Size nth(const AbstractValue& list, size_t index) {
  return index < list.elements.size() ? list.elements[index].size : Size();
}

Size scaled_dim(const AbstractValue& x, int64_t axis, const Element& factor) {
  return scale(x.with_dims({x.dim(axis)}), 0, {factor}).dims[0];
}

void resize_to_sizes(Node& n) {
  const std::string_view policy = n.text("keep_aspect_ratio_policy", "stretch");
  if (policy == "stretch") {
    n.give(with_dims_at_axes(n, [&](size_t index, int64_t /*axis*/) { return nth(n[3], index); }));
    return;
  }
  std::vector<double> ratios;
  with_dims_at_axes(n, [&](size_t index, int64_t axis) {
    ratios.push_back(Element::of(nth(n[3], index)).real / Element::of(n[0].dim(axis)).real);
    return Size();
  });
  const bool is_known =
      !ratios.empty() && std::ranges::all_of(ratios, [](double ratio) { return std::isfinite(ratio); });
  double ratio = NAN;
  if (is_known) ratio = policy == "not_larger" ? std::ranges::min(ratios) : std::ranges::max(ratios);
  n.give(with_dims_at_axes(n, [&](size_t /*index*/, int64_t axis) {
    return Element::of_real(std::round(ratio * Element::of(n[0].dim(axis)).real)).size;
  }));
}

void resize_rule(Node& n) {
  if (n.has(3) && n[3].count() != 0) {
    resize_to_sizes(n);
    return;
  }
  const AbstractValue scales = n.arg("scales", n.size() == 2 ? 1 : 2);
  const bool crops = n.text("coordinate_transformation_mode") == "tf_crop_and_resize";
  n.give(with_dims_at_axes(n, [&](size_t index, int64_t axis) {
    return index < scales.elements.size() && !crops ? scaled_dim(n[0], axis, scales.elements[index]) : Size();
  }));
}

AbstractValue reduced(const Node& n, AbstractValue (*how)(const AbstractValue&, const AbstractValue&, bool)) {
  const AbstractValue axes = n.arg("axes", 1);
  const std::optional<Sizes> listed = axes.sizes();
  if (n.flag("noop_with_empty_axes") && listed && listed->empty()) return n[0].like();
  return how(n[0], axes, n.flag("keepdims", true));
}

void top_k_rule(Node& n) {
  const AbstractValue values = n[0].with_dim(n.number("axis", -1), n.arg("k", 1).size());
  n.give_each({values, values.like("int64")});
}

void compress_rule(Node& n) {
  n.give(n.find("axis") != nullptr ? n[0].with_dim(n.number("axis"), {}) : n[0].with_dims({Size()}));
}

void unique_rule(Node& n) {
  compress_rule(n);
  const Size count = n.find("axis") != nullptr ? n[0].dim(n.number("axis")) : n[0].count();
  for (size_t i = 1; i < 4; ++i) n.give(AbstractValue::tensor("int64", {i == 2 ? count : Size()}), i);
}

void loss_rule(Node& n) {
  n.give_each(
      {n.text("reduction", "mean") == "none" ? n[1].like(n[0].dtype) : n[0].with_dims({}), n[0].like()});
}

void layer_normalization_rule(Node& n) {
  AbstractValue statistics = n[0].like("float32");
  for (size_t i = statistics.is_ranked ? statistics.axis(n.number("axis", -1)) : 0; i < statistics.rank();
       ++i)
    statistics.dims[i] = 1;
  const bool has_mean = n.op().type != "SimplifiedLayerNormalization";
  n.give_each({n[0].like(n.op().type == "RMSNormalization" ? n[1].dtype : ""), statistics,
               has_mean ? statistics : AbstractValue(), n[0].like()});
}

void quantize_rule(Node& n) {
  n.give(cast(n[0].like(), n.has(2) ? n[2].dtype : dtype_or(n, "output_dtype", "uint8")));
}

void dft_rule(Node& n) {
  const AbstractValue axis = n.arg("axis", 2);
  const ir::Attr* opsets = ir::find_attr(n.module().attrs(), "opsets");
  const ir::Attr* version = opsets != nullptr ? ir::find_attr(opsets->items(), "ai.onnx") : nullptr;
  if (axis.is_absent() ? version == nullptr : !axis.size().is_number()) {
    n.give(n[0].with_unknown_dims());
    return;
  }
  const int64_t default_axis = version != nullptr && version->as_int() >= 20 ? -2 : 1;
  const int64_t along = axis.is_absent() ? default_axis : axis.size().number();
  const bool is_half = n.flag("onesided");
  const bool is_to_real = is_half && n.flag("inverse");
  Size length = n.has(1) ? n[1].size() : n[0].dim(along);
  if (!n.has(1) && is_to_real) length = (length - 1) * 2;
  n.give(n[0].with_dim(along, is_half && !is_to_real ? length / 2 + 1 : length)
             .with_dim(-1, is_to_real ? 1 : 2));
}

void stft_rule(Node& n) {
  Size length;
  if (n.has(3)) {
    length = n[3].size();
  } else if (n.has(2)) {
    length = n[2].dim(0);
  }
  const Size frames = (n[0].dim(1) - length) / n[1].size() + 1;
  n.give(n[0].with_dims({n[0].dim(0), frames, n.flag("onesided", true) ? length / 2 + 1 : length, 2}));
}

/// Returns `x` with the dims `first`, `second` and then all of `rest`.
AbstractValue batch_and(const AbstractValue& x, Size first, Size second, const std::optional<Sizes>& rest) {
  if (!rest) return AbstractValue::unranked(x.dtype);
  Sizes dims = {first, second};
  dims.insert(dims.end(), rest->begin(), rest->end());
  return x.with_dims(std::move(dims));
}

void grid_sample_rule(Node& n) {
  const std::optional<Sizes> spatial = slice(shape_of(n[1]), {{0, 1, -1}}).sizes();
  n.give(batch_and(n[0], n[0].dim(0), n[0].dim(1), spatial));
}

void affine_grid_rule(Node& n) {
  const AbstractValue spatial = slice(n[1], {{0, 2}});
  const AbstractValue dims =
      concat({AbstractValue::list({n[0].dim(0)}), spatial, AbstractValue::list({spatial.count()})}, 0);
  n.give(shaped(dims, n[0].dtype));
}

void col_to_im_rule(Node& n) {
  const std::optional<Sizes> block = n[2].sizes();
  n.give(batch_and(n[0], n[0].dim(0), block ? n[0].dim(1) / product(*block) : Size(), n[1].sizes()));
}

void tf_idf_rule(Node& n) {
  const Numbers indexes = n.numbers("ngram_indexes");
  n.give(n[0].like("float32").with_dim(-1, indexes.empty() ? Size() : Size(std::ranges::max(indexes)) + 1));
}

void quantized_concat_rule(Node& n) {
  std::vector<AbstractValue> pieces;
  for (size_t slot = 2; slot < n.size(); slot += 3) pieces.push_back(n[slot]);
  n.give(concat(pieces, n.number("axis")));
}

const RuleTable& arithmetic_rules() {
  static const RuleTable kRules = {
      {arithmetic_rule<Fold::Add>, "Add Sum"},
      {arithmetic_rule<Fold::Subtract>, "Sub"},
      {arithmetic_rule<Fold::Multiply>, "Mul"},
      {arithmetic_rule<Fold::Divide>, "Div"},
      {arithmetic_rule<Fold::Modulo>, "Mod"},
      {arithmetic_rule<Fold::Power>, "Pow"},
      {elementwise<Fold::Max>, "Max"},
      {elementwise<Fold::Min>, "Min"},
      {elementwise<Fold::Negate>, "Neg"},
      {elementwise<Fold::Abs>, "Abs"},
      {elementwise<Fold::Floor>, "Floor"},
      {elementwise<Fold::Ceil>, "Ceil"},
      {elementwise<Fold::Sqrt>, "Sqrt"},
      {elementwise<Fold::Where>, "Where"},
      {arithmetic_rule<Fold::Equal>, "Equal"},
      {arithmetic_rule<Fold::Less>, "Less"},
      {elementwise<Fold::LessEqual>, "LessOrEqual"},
      {arithmetic_rule<Fold::Greater>, "Greater"},
      {elementwise<Fold::GreaterEqual>, "GreaterOrEqual"},
      {arithmetic_rule<Fold::And>, "And"},
      {arithmetic_rule<Fold::Or>, "Or"},
      {elementwise<Fold::Not>, "Not"},
      {arithmetic_rule<Fold::Test>, "Xor IsInf IsNaN RegexFullMatch"},
      {[](Node& n) { n.give(broadcast(n[0], n[3])); }, "QLinearAdd QLinearMul"},
      {[](Node& n) { n.give(n[0].with_dim(-1, n[0].dim(-1) / 2)); }, "BiasSplitGelu"},
      {like_first,
       "RotaryEmbedding Imputer Scaler CumSum CumProd LogCumSumExp TensorScatter Trilu ReverseSequence"},
      {[](Node& n) {
         like_first(n);
         n.note_indices(1, n[0].dim(n.number("axis")));
       },
       "Scatter ScatterElements"},
      {[](Node& n) {
         like_first(n);
         n.note_indices(1, shortest_indexed_axis(n[0], n[1]));
       },
       "ScatterND"},
      {identity, "MemcpyFromHost MemcpyToHost"},
      {no_rule,
       "GeGLU SwiGLU MulInteger QLinearWhere GemmaRotaryEmbedding MurmurHash3 QEmbedLayerNormalization"},
      {[](Node& n) { n.give_each({n[0].like(), n[3].like(), n[4].like(), n[3].like(), n[4].like()}); },
       "BatchNormalization"},
      {layer_normalization_rule, "LayerNormalization RMSNormalization SimplifiedLayerNormalization"},
      {[](Node& n) { n.give_each({n[0].like(), {}, {}, n[0].like()}); },
       "SkipLayerNormalization SkipSimplifiedLayerNormalization"},
      {[](Node& n) {
         const AbstractValue embedded = gather(n[2], n[0].like(), 0);
         n.give_each({embedded, AbstractValue::tensor("int32", {n[0].dim(0)}), embedded});
         n.note_indices(0, n[2].dim(0));
         n.note_indices(1, n[4].dim(0));
         n.note_indices(8, n[3].dim(0));
       },
       "EmbedLayerNormalization"},
      {[](Node& n) { n.give_each({n[0].like(), n[0].like("bool")}); }, "Dropout BiasDropout"},
      {[](Node& n) { n.give(cast(n[0], n.text("to"))); }, "Cast"},
      {[](Node& n) { n.give(cast(n[0], n[1].dtype)); }, "CastLike"},
      {[](Node& n) { n.give(cast(n[0].like(), n.text("to"))); }, "BitCast"},
      {[](Node& n) { n.give(cast(n[0].like(), "")); }, "LabelEncoder CategoryMapper"},
      {quantize_rule, "QuantizeLinear"},
      {[](Node& n) { n.give(cast(n[0].like(), dtype_or(n, "output_dtype", n[1].dtype))); },
       "DequantizeLinear"},
      {[](Node& n) {
         n.give_each(
             {n[0].like("uint8"), AbstractValue::tensor("float32", {}), AbstractValue::tensor("uint8", {})});
       },
       "DynamicQuantizeLinear"},
      {[](Node& n) { n.give(reduced(n, reduce)); },
       "ReduceSum ReduceMean ReduceMax ReduceMin ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp "
       "ReduceSumSquare"},
      {[](Node& n) { n.give(reduced(n, reduce_product)); }, "ReduceProd"},
      {[](Node& n) {
         n.give(
             reduce(n[0].like("int64"), AbstractValue::scalar(n.number("axis")), n.flag("keepdims", true)));
       },
       "ArgMax ArgMin"},
      {[](Node& n) { n.give(reduce(n[0], AbstractValue::list({-2, -1}), false)); }, "Det"},
      {top_k_rule, "TopK"},
      {loss_rule, "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss"},
      {[](Node& n) { n.give(AbstractValue::tensor("int64", {Size(), 3})); }, "NonMaxSuppression"},
      {dft_rule, "DFT"},
      {stft_rule, "STFT"},
      {tf_idf_rule, "TfIdfVectorizer"},
  };
  return kRules;
}

const RuleTable& movement_rules() {
  static const RuleTable kRules = {
      {constant_rule, "Constant"},
      {shape_rule, "Shape"},
      {[](Node& n) { n.give(AbstractValue::scalar(n[0].count())); }, "Size"},
      {[](Node& n) { n.give(AbstractValue::tensor("int64", {})); }, "SequenceLength"},
      {[](Node& n) { n.give(AbstractValue::tensor("bool", {})); }, "OptionalHasElement"},
      {constant_of_shape_rule, "ConstantOfShape"},
      {[](Node& n) { n.give(range(n[0], n[1], n[2], n[0].dtype)); }, "Range"},
      {[](Node& n) { n.give(cast(n[0].like(), dtype_or(n, "dtype", n[0].dtype))); },
       "EyeLike Bernoulli RandomNormalLike RandomUniformLike"},
      {[](Node& n) { n.give(shaped(n.attr("shape"), dtype_or(n, "dtype", "float32"))); },
       "RandomNormal RandomUniform"},
      {[](Node& n) {
         n.give(
             AbstractValue::tensor(dtype_or(n, "dtype", "int32"), {n[0].dim(0), n.number("sample_size", 1)}));
       },
       "Multinomial"},
      {[](Node& n) {
         n.give(insert_axis(cast(n[0].like(), n[2].dtype), n.number("axis", -1), cast(n[1], "int64").size()));
         n.note_indices(0, cast(n[1], "int64").size());
       },
       "OneHot"},
      {[](Node& n) {
         n.give(AbstractValue::tensor(dtype_or(n, "output_datatype", "float32"), {n[0].size()}));
       },
       "BlackmanWindow HammingWindow HannWindow"},
      {[](Node& n) {
         n.give(AbstractValue::tensor(dtype_or(n, "output_datatype", "float32"),
                                      {n[1].size() / 2 + 1, n[0].size()}));
       },
       "MelWeightMatrix"},
      {affine_grid_rule, "AffineGrid"},
      {[](Node& n) { n.give(reshape(n[0], n.arg("shape", 1).sizes(), !n.flag("allowzero"))); }, "Reshape"},
      {[](Node& n) { n.give(as_matrix(n[0], n.number("axis", 1))); }, "Flatten"},
      {[](Node& n) { n.give(squeeze(n[0], n.arg("axes", 1))); }, "Squeeze"},
      {[](Node& n) { n.give(unsqueeze(n[0], n.arg("axes", 1))); }, "Unsqueeze ExpandDims"},
      {[](Node& n) { n.give(transpose(n[0], n.attr("perm"))); }, "Transpose"},
      {[](Node& n) { n.give(expand(n[0], n[1])); }, "Expand"},
      {[](Node& n) { n.give(n.has(2) || !n[1].sizes() ? n[0].with_unknown_dims() : tile(n[0], n[1])); },
       "Tile"},
      {[](Node& n) { n.give(pad(n[0], n.arg("pads", 1), PadOrder::BeforesFirst, n[3])); }, "Pad"},
      {resize_rule, "Resize Upsample"},
      {[](Node& n) {
         n.give(with_dims_at_axes(n, [&](size_t index, int64_t /*axis*/) { return nth(n[1], index); }));
       },
       "CenterCropPad"},
      {[](Node& n) { n.give(depth_to_space(n[0], n.number("blocksize"), false)); }, "DepthToSpace"},
      {[](Node& n) { n.give(depth_to_space(n[0], (Size(n.number("blocksize")) * -1).number(), false)); },
       "SpaceToDepth"},
      {col_to_im_rule, "Col2Im"},
      {grid_sample_rule, "GridSample"},
      {[](Node& n) {
         n.give(gather(n[0], n[1], n.number("axis")));
         n.note_indices(1, n[0].dim(n.number("axis")));
       },
       "Gather"},
      {[](Node& n) {
         n.give(cast(n[1].like(), n[0].dtype));
         n.note_indices(1, n[0].dim(n.number("axis")));
       },
       "GatherElements"},
      {[](Node& n) {
         n.give(gather_nd(n[0], n[1], n.number("batch_dims")));
         n.note_indices(1, shortest_indexed_axis(n[0], n[1], n.number("batch_dims")));
       },
       "GatherND"},
      {[](Node& n) {
         n.give(slice(n[0], n.arg("starts", 1), n.arg("ends", 2), n.arg("axes", 3), n[4],
                      /*starts_inside=*/true));
       },
       "Slice DynamicSlice"},
      {[](Node& n) { n.give(concat(n.operands(), n.number("axis", 1))); }, "Concat"},
      {quantized_concat_rule, "QLinearConcat"},
      {split_rule, "Split"},
      {compress_rule, "Compress"},
      {unique_rule, "Unique"},
      {[](Node& n) {
         n.give(AbstractValue::tensor("int64", {n[0].rank() > 0 ? std::ssize(n[0].dims) : Size(), Size()}));
       },
       "NonZero"},
  };
  return kRules;
}

}  // namespace

ops::Rule rule_of(std::string_view type, ir::OpKind kind) {
  if (kind == ir::OpKind::Unknown || kind == ir::OpKind::Call) return nullptr;
  for (const ops::Rule rule : {movement_rules()[type], arithmetic_rules()[type], layer_rule_of(type)}) {
    if (rule != nullptr) return rule;
  }
  return ops::rule_of_kind(kind);
}

}  // namespace irscope::formats::onnx
