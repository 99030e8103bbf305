#include "formats/onnx/dialect.h"

#include "formats/onnx/defaults.h"
#include "formats/onnx/opsets.h"
#include "formats/onnx/rules.h"
#include "formats/source_lines.h"
#include "ir/builder.h"

namespace irscope::formats::onnx {
namespace {

const ir::KindTable& kind_table() {
  using enum ir::OpKind;
  static const ir::KindTable kTable = {
      {Constant, "Constant"},
      {Convolution,
       "Conv ConvInteger ConvTranspose DeformConv QLinearConv CausalConvWithState FusedConv NhwcConv "
       "NhwcFusedConv QLinearConvTranspose ConvTransposeWithDynamicPads WordConvEmbedding"},
      {MatMul,
       "MatMul MatMulInteger QLinearMatMul Gemm Einsum GroupedMatMul Attention LinearAttention FlexAttention "
       "RNN GRU LSTM LinearClassifier LinearRegressor SVMClassifier SVMRegressor FusedMatMul FusedGemm "
       "FusedMatMulActivation TransposeMatMul GemmFastGelu GemmFloat8 QGemm MatMulNBits MatMulBnb4 "
       "MatMulFpQ4 "
       "MatMulInteger16 MatMulIntegerToFloat DynamicQuantizeMatMul DynamicQuantizeLSTM SparseToDenseMatMul "
       "QOrderedMatMul AttnLSTM MultiHeadAttention GroupQueryAttention QAttention DecoderAttention "
       "DecoderMaskedMultiHeadAttention DecoderMaskedSelfAttention LongformerAttention PackedAttention "
       "PackedMultiHeadAttention PagedAttention SparseAttention QOrderedAttention "
       "QOrderedLongformerAttention MoE QMoE CDist"},
      {Pool,
       "AveragePool MaxPool LpPool GlobalAveragePool GlobalMaxPool GlobalLpPool MaxRoiPool MaxUnpool "
       "RoiAlign "
       "NhwcMaxPool MaxpoolWithMask QLinearAveragePool QLinearGlobalAveragePool"},
      {Normalization,
       "BatchNormalization InstanceNormalization LayerNormalization GroupNormalization RMSNormalization "
       "LpNormalization MeanVarianceNormalization LRN Normalizer SimplifiedLayerNormalization "
       "SkipLayerNormalization SkipSimplifiedLayerNormalization EmbedLayerNormalization "
       "QEmbedLayerNormalization QOrderedLayerNormalization GroupNorm SkipGroupNorm"},
      {Activation,
       "Relu LeakyRelu PRelu ThresholdedRelu Elu Celu Selu Gelu GeGLU SwiGLU Swish Mish Sigmoid HardSigmoid "
       "HardSwish Tanh Softmax LogSoftmax Hardmax Softplus Softsign Shrink Clip ScaledTanh "
       "ParametricSoftplus "
       "BiasGelu FastGelu QuickGelu BiasSplitGelu BiasSoftmax QLinearLeakyRelu QLinearSigmoid QLinearSoftmax "
       "QOrderedGelu"},
      {Elementwise,
       "Add Sub Mul Div Mod Pow Neg Abs Sign Reciprocal Sqrt Exp Expm1 Log Log1p Erf Ceil Floor Round Sin "
       "Cos "
       "Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Max Min Sum Mean And Or Xor Not BitShift BitwiseAnd "
       "BitwiseOr BitwiseXor BitwiseNot Equal Greater GreaterOrEqual Less LessOrEqual IsInf IsNaN Where "
       "RotaryEmbedding StringConcat RegexFullMatch Affine Scale ImageScaler Binarizer Imputer Scaler "
       "BiasAdd "
       "ComplexMul ComplexMulConj MulInteger QLinearAdd QLinearMul QLinearWhere GemmaRotaryEmbedding "
       "MurmurHash3"},
      {Reduce,
       "ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp "
       "ReduceSumSquare ArgMax ArgMin CumSum CumProd LogCumSumExp TopK Det DFT STFT NonMaxSuppression "
       "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss TfIdfVectorizer TreeEnsemble "
       "TreeEnsembleClassifier "
       "TreeEnsembleRegressor QLinearReduceMean ReduceSumInteger IsAllFinite Rfft Irfft"},
      {Random,
       "RandomNormal RandomNormalLike RandomUniform RandomUniformLike Bernoulli Multinomial Dropout "
       "BiasDropout BitmaskDropout BitmaskBiasDropout"},
      {Generate,
       "ConstantOfShape Range EyeLike OneHot AffineGrid BlackmanWindow HammingWindow HannWindow "
       "MelWeightMatrix SequenceEmpty GivenTensorFill ConstantFill OneHotEncoder RelativePositionBias"},
      {Reshape,
       "Reshape Flatten Squeeze Unsqueeze Transpose Expand Tile Pad Resize Upsample DepthToSpace "
       "SpaceToDepth "
       "Col2Im CenterCropPad GridSample ExpandDims CropAndResize UnfoldTensor RemovePadding RestorePadding"},
      {Index,
       "Gather GatherElements GatherND Scatter ScatterElements ScatterND TensorScatter Slice DynamicSlice "
       "Crop Concat Split Compress NonZero Unique Trilu ReverseSequence SequenceAt SequenceConstruct "
       "SequenceErase SequenceInsert SplitToSequence ConcatFromSequence Optional OptionalGetElement "
       "StringSplit ArrayFeatureExtractor FeatureVectorizer GatherBlockQuantized QLinearConcat "
       "TorchEmbedding"},
      {ShapeOf, "Shape Size SequenceLength OptionalHasElement"},
      {Convert,
       "Cast CastLike BitCast QuantizeLinear DequantizeLinear DynamicQuantizeLinear ImageDecoder "
       "StringNormalizer MemcpyFromHost MemcpyToHost CastMap CategoryMapper DictVectorizer LabelEncoder "
       "ZipMap "
       "ReorderInput ReorderOutput QuantizeWithOrder DequantizeWithOrder QuantizeBFP DequantizeBFP "
       "Tokenizer"},
      {Identity, "Identity"},
      {Branch, "If"},
      {Loop, "Loop Scan SequenceMap BeamSearch GreedySearch Sampling WhisperBeamSearch"},
  };
  return kTable;
}

class OnnxDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override {
    builder.facts().needs_unique_names = true;
    builder.facts().binds_outputs_by_name = true;
  }
  std::string_view common_word(std::string_view word) const override {
    constexpr std::string_view kPrefix = "qlinear";
    return word.substr(word.starts_with(kPrefix) ? kPrefix.size() : 0);
  }
  /// PyTorch's exporter stores a traceback in the metadata, and its older one in the doc string.
  std::vector<std::string> source_lines(const ir::Op& op) const override {
    const ir::Attr* metadata = ir::find_attr(op.attrs, "metadata_props");
    const ir::Attr* traceback =
        metadata != nullptr ? ir::find_attr(metadata->items(), "pkg.torch.onnx.stack_trace") : nullptr;
    if (traceback == nullptr) traceback = ir::find_attr(op.attrs, "doc_string");
    return frames_of_traceback(traceback != nullptr ? traceback->as_str().view() : "");
  }

  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return rule_of(type, kind); }
  ops::Rule loop_rule(std::string_view type) const override { return loop_rule_of(type); }
  ir::OpKind kind(std::string_view type) const override { return kind_table()[type]; }

  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    const bool is_view = ir::is_among(op.type, "Reshape Flatten Squeeze Unsqueeze Identity");
    return is_view ? 0 : ir::Dialect::shared_operand(module, op);
  }
  bool is_commutative(const ir::Op& op) const override {
    // Before opset 7 only the second operand broadcasts.
    const ir::Attr* broadcast = ir::find_attr(op.attrs, "broadcast");
    return has_schema(op) && (broadcast == nullptr || broadcast->as_int() == 0) &&
           ir::is_among(op.type, "Add Mul Max Min Sum Mean And Or Xor Equal BitwiseAnd BitwiseOr BitwiseXor");
  }

  ir::AttrRole role(const ir::Op& op, const ir::Attr& attr) const override {
    // A value keeps its serial number under this key. An op's own attribute of that name does mean something.
    if (attr.name() == "name" && ir::find_attr(op.attrs, "name") != &attr) return ir::AttrRole::Bookkeeping;
    if (ir::is_among(attr.name(), "doc_string metadata_props consumed_inputs external_data graph_name")) {
      return ir::AttrRole::Bookkeeping;
    }
    return ir::is_among(attr.name(), "domain overload device_configurations") ? ir::AttrRole::Detail
                                                                              : ir::AttrRole::Meaning;
  }

  /// The opsets are compared through `definition_of`, so they are bookkeeping here.
  ir::AttrRole graph_role(const ir::Attr& attr) const override {
    if (attr.name() == "attributes") return ir::AttrRole::Meaning;
    return ir::is_among(
               attr.name(),
               "producer producer_version domain model_version model_doc_string model_metadata_props "
               "doc_string metadata_props ir_version opsets graph_name")
               ? ir::AttrRole::Bookkeeping
               : ir::AttrRole::Detail;
  }

  std::string definition_of(const ir::Module& module, const ir::Op& op) const override {
    return onnx::definition_of(module, op);
  }

  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    return has_schema(op) && is_schema_default(op, attr);
  }
};

}  // namespace

const ir::Dialect& dialect() {
  static const OnnxDialect kDialect;
  return kDialect;
}

bool is_known_domain(std::string_view domain) {
  return domain.empty() || ir::is_among(domain,
                                        "ai.onnx.ml ai.onnx.preview com.microsoft com.microsoft.nchwc "
                                        "com.microsoft.dml com.ms.internal.nhwc");
}

}  // namespace irscope::formats::onnx
