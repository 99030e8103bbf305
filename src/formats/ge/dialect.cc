#include "formats/ge/dialect.h"

#include "formats/ge/attr_roles.h"
#include "formats/ge/resources.h"
#include "formats/ge/rules.h"
#include "formats/ge/stages.h"
#include "ir/builder.h"

namespace irscope::formats::ge {
namespace {

class GeDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override {
    ir::Facts& facts = builder.facts();
    facts.has_placeholder_dtypes = facts.needs_unique_names = facts.stores_constants = facts.omits_layouts =
        true;
    const std::string_view path = builder.source().path();
    const std::string_view stage = path.substr(path.rfind('_') + 1);
    facts.has_logical_streams = has_logical_streams(stage.substr(0, stage.find('.')));
    facts.how_to_dump_streams =
        "the stage AfterAssignLogicalStreams is not here; only the newest GE writes it, with "
        "DUMP_GRAPH_LEVEL=1 or with that name as the level. With an older one, look at AfterAssignResource";
    facts.stream_roles.reserve(builder.op_count());
    for (const ir::Op& op : builder.module().ops()) facts.stream_roles.push_back(stream_role_of(op));
  }
  std::string_view common_word(std::string_view word) const override {
    static const ir::WordTable<std::string_view> kWords{
        {"add", "addv2 adds"}, {"mul", "muls"}, {"div", "realdiv"}, {"softmax", "softmaxv2"}};
    return kWords[word].empty() ? word : kWords[word];
  }

  ops::Rule rule(std::string_view type, ir::OpKind kind) const override { return rule_of(type, kind); }
  /// Switch and Merge, TensorFlow's older control flow, own no regions, so they count as effects.
  ir::OpKind kind(std::string_view type) const override {
    using ir::OpKind;
    static const ir::KindTable kKinds = {
        {OpKind::Input, "Data RefData AippData AnnData QueueData PlaceHolder _Arg"},
        {OpKind::Output, "NetOutput End _Retval _RetVal"},
        {OpKind::Parameter, "Const Constant FileConstant ConstPlaceHolder Variable VariableV2 VarHandleOp"},
        {OpKind::Convolution,
         "Conv2D Conv2DV2 Conv3D Conv3DV2 Conv2DCompress Convolution Deconvolution DepthwiseConv2D "
         "DepthwiseConv2dNative DeformableConv2D QuantConv2D ExtendConv2D Correlation Conv2DTranspose "
         "Conv2DTransposeD Conv3DTranspose Conv3DTransposeD Conv2DBackpropInput Conv2DBackpropInputD "
         "Conv2DBackpropFilter Conv2DBackpropFilterD Conv3DBackpropInput Conv3DBackpropInputD "
         "Conv3DBackpropFilter Conv3DBackpropFilterD DepthwiseConv2DBackpropInput "
         "DepthwiseConv2DBackpropInputD DepthwiseConv2DBackpropFilter DepthwiseConv2DBackpropFilterD"},
        {OpKind::MatMul,
         "MatMul MatMulV2 MatMulV3 MatMulV2Compress BatchMatMul BatchMatMulV2 BatchMatMulV3 GEMM Gemm "
         "FullyConnection FullyConnectionCompress InnerProduct Einsum QuantBatchMatmul QuantBatchMatmulV3 "
         "WeightQuantBatchMatmulV2 GroupedMatmul TransposeBatchMatMul MatmulAllReduce AllGatherMatmul "
         "MatmulReduceScatter FFN FlashAttentionScore FlashAttentionScoreGrad PromptFlashAttention "
         "IncreFlashAttention FusedInferAttentionScore MultiHeadAttention AttentionScore LSTM "
         "BasicLSTMCell CommonLSTM CommonGRU DynamicRNN DynamicRNNV2 DynamicRNNV3 DynamicRNNGrad "
         "DynamicLSTM DynamicGRU DynamicGRUV2 RNN"},
        {OpKind::Pool,
         "Pooling MaxPool MaxPoolV2 MaxPoolV3 MaxPool3D MaxPoolExt2 MaxPoolWithArgmax MaxPoolWithArgmaxV1 "
         "MaxPoolWithArgmaxV2 MaxPoolGrad MaxPoolV3Grad MaxPoolGradWithArgmax MaxPoolGradWithArgmaxV1 "
         "AvgPool AvgPoolV2 AvgPoolV2D AvgPool1D AvgPool1DD AvgPool3D AvgPool3DD AvgPoolGrad AvgPoolGradD "
         "AvgPoolUpdate AdaptiveAvgPool2d AdaptiveMaxPool2d GlobalAveragePool GlobalLpPool ROIPooling "
         "ROIAlign PSROIPooling SPP"},
        {OpKind::Normalization,
         "BatchNorm BatchNorm3D BatchNormExt2 BatchNormGrad FusedBatchNorm FusedBatchNormV2 "
         "FusedBatchNormV3 BNInfer BNInference BNInferenceD BNInferGrad BNTrainingReduce BNTrainingUpdate "
         "BNTrainingUpdateV2 BNTrainingUpdateV3 BNTrainingReduceGrad BNTrainingUpdateGrad LayerNorm "
         "LayerNormV3 LayerNormV4 LayerNormGrad LayerNormXBackprop LayerNormXBackpropV2 "
         "LayerNormBetaGammaBackprop LayerNormBetaGammaBackpropV2 AddLayerNorm RmsNorm RmsNormGrad "
         "AddRmsNorm AddRmsNormQuant InplaceAddRmsNorm DeepNorm GroupNorm GroupNormSilu InstanceNorm "
         "InstanceNormV2 INInferV2 INTrainingReduceV2 INTrainingUpdateV2 LRN LRNGrad L2Normalize "
         "Normalize MVN MVNV2"},
        {OpKind::Activation,
         "Activation Relu ReluV2 Relu6 Relu6D LeakyRelu PRelu ThresholdedRelu Elu Selu Celu Gelu GeluV2 "
         "FastGelu FastGeluV2 GeGluV2 SwiGlu Swish Mish Sigmoid LogSigmoid HardSigmoid HardSwish "
         "HardShrink SoftShrink Tanh Softplus SoftplusV2 Softsign BNLL Softmax SoftmaxV2 LogSoftmax "
         "LogSoftmaxV2 ScaledMaskedSoftmax ReluGrad ReluGradV2 Relu6Grad LeakyReluGrad PReluGrad EluGrad "
         "GeluGrad FastGeluGrad SigmoidGrad TanhGrad SwishGrad SoftplusGrad SoftmaxGrad LogSoftmaxGrad"},
        {OpKind::Elementwise,
         "Add AddV2 AddN Adds AccumulateNV2 Sub Mul Muls MulNoNan Div RealDiv DivNoNan FloorDiv "
         "TruncateDiv Mod FloorMod TruncateMod Pow Power Square SquaredDifference Sqrt Rsqrt Reciprocal "
         "Inv Neg Abs Sign Exp Expm1 Log Log1p Erf Erfc Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Asinh "
         "Acosh Atanh Floor Ceil Round Rint Trunc Maximum Minimum ClipByValue ClipByValueV2 Equal "
         "NotEqual Greater GreaterEqual Less LessEqual LogicalAnd LogicalOr LogicalNot BitwiseAnd "
         "BitwiseOr BitwiseXor Invert LeftShift RightShift IsFinite IsInf IsNan Select SelectV2 "
         "MaskedFill Eltwise Bias BiasAdd Scale Axpy AxpyV2 Addcmul Addcdiv Lerp Xdivy Xlogy FusedMulAdd "
         "FusedMulAddN SqrtGrad RsqrtGrad ReciprocalGrad AbsGrad MaximumGrad MinimumGrad DropOutDoMask "
         "DropOutDoMaskV3 RotaryMul ApplyRotaryPosEmb RotaryPositionEmbedding Tril Triu"},
        {OpKind::Reduce,
         "ReduceSum ReduceSumD ReduceMean ReduceMeanD ReduceMeanWithCount ReduceMax ReduceMaxD ReduceMin "
         "ReduceMinD ReduceProd ReduceProdD ReduceAll ReduceAllD ReduceAny ReduceAnyD ReduceStd "
         "ReduceStdWithMean ReduceLogSumExp Reduction ArgMax ArgMaxD ArgMaxV2 ArgMin ArgMinD "
         "ArgMaxWithValue ArgMinWithValue Cumsum CumsumD Cumprod CumprodD TopK TopKD TopKV2 TopKV2D Sort "
         "LpNorm L2Loss SquareSumV1 SquareSumAll BiasAddGrad SegmentSum SegmentMax UnsortedSegmentSum "
         "UnsortedSegmentSumD SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits "
         "SigmoidCrossEntropyWithLogits BinaryCrossEntropy NLLLoss MseLoss SmoothL1Loss MoeGatingTopK "
         "MoeGatingTopKSoftmax"},
        {OpKind::Random,
         "RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal RandomShuffle RandomGamma "
         "RandomPoisson RandomChoiceWithMask Randperm Multinomial Dropout DropoutV2 DropOutGenMask "
         "DropOutGenMaskV3 StatelessDropOutGenMask StatelessRandomUniformV2 StatelessRandomNormalV2 "
         "StatelessBernoulli DSARandomUniform DSARandomNormal DSARandomTruncatedNormal DSAGenBitMask"},
        {OpKind::Generate,
         "Fill FillD FillV2 FillV2D Fills Range RangeD LinSpace LinSpaceD Eye Empty ZerosLike OnesLike "
         "ConstantOfShape OneHot OneHotD PriorBox PriorBoxD PriorBoxDV2"},
        {OpKind::Reshape,
         "Reshape Flatten FlattenV2 Squeeze SqueezeV2 SqueezeV3 Unsqueeze UnsqueezeV2 UnsqueezeV3 "
         "ExpandDims Expand ExpandD BroadcastTo BroadcastToD Transpose TransposeD ConfusionTranspose "
         "ConfusionTransposeD Permute Tile TileD TileWithAxis RepeatInterleave Pad PadD PadV2 PadV2D "
         "PadV3 PadV3D MirrorPad Resize ResizeD ResizeBilinear ResizeBilinearV2 ResizeBilinearV2D "
         "ResizeBilinearV2Grad ResizeNearestNeighbor ResizeNearestNeighborV2 ResizeNearestNeighborV2D "
         "ResizeNearestNeighborV2Grad ResizeBicubic Upsample Interp DepthToSpace SpaceToDepth "
         "SpaceToBatch SpaceToBatchD SpaceToBatchND SpaceToBatchNDD BatchToSpace BatchToSpaceD "
         "BatchToSpaceND BatchToSpaceNDD ShuffleChannel PassThrough AsStrided Im2col ExtractImagePatches"},
        {OpKind::Index,
         "Concat ConcatD ConcatV2 ConcatV2D PhonyConcat Pack Unpack Split SplitD SplitV SplitVD "
         "PhonySplit Slice SliceD SliceDV2 StridedSlice StridedSliceD StridedSliceV2 StridedSliceV3 "
         "StridedSliceGrad StridedSliceGradD StridedRead StridedWrite Crop CropAndResize Gather GatherD "
         "GatherV2 GatherV2D GatherV3 GatherNd GatherElements Embedding EmbeddingBag EmbeddingDenseGrad "
         "Index IndexByTensor IndexPut IndexPutV2 Scatter ScatterList ScatterNd ScatterNdD "
         "ScatterElements TensorScatterUpdate TensorScatterAdd MaskedSelect MaskedScatter NonZero Where "
         "Unique ReverseV2 ReverseV2D ReverseSequence Roll DynamicStitch DynamicPartition GridSampler2D "
         "ViewCopy"},
        {OpKind::ShapeOf, "Shape ShapeN Size Rank GetShape GatherShapes"},
        {OpKind::Convert,
         "Cast Bitcast TransData TransDataRNN ReFormat Aipp AscendQuant AscendQuantV2 AscendDequant "
         "AscendDequantS16 AscendRequant AscendRequantS16 AscendAntiQuant AscendWeightQuant Quantize "
         "Dequantize DynamicQuant FixPipe QuantBiasOptimization QuantBiasRollBack QuantWeightRollBack "
         "RequantHostCpuOp TransQuantParamV2"},
        {OpKind::Identity,
         "Identity IdentityN RefIdentity ReadVariableOp Snapshot StopGradient PreventGradient "
         "GuaranteeConst PlaceholderWithDefault TensorMove MemcpyAsync MemcpyAddrAsync"},
        {OpKind::Branch, "If _If StatelessIf Case StatelessCase"},
        {OpKind::Loop, "While _While StatelessWhile For StatelessFor"},
        {OpKind::Call, "PartitionedCall StatefulPartitionedCall"},
        {OpKind::Effect,
         "NoOp Send Recv SendNotify RecvNotify SendMem RecvMem StreamActive StreamSwitch StreamSwitchN "
         "StreamMerge LabelSet LabelGoto LabelGotoEx LabelSwitch LabelSwitchByIndex Switch RefSwitch "
         "SwitchN Merge RefMerge Enter RefEnter Exit RefExit NextIteration RefNextIteration LoopCond "
         "ControlTrigger EndGraph ModelExit AtomicAddrClean DynamicAtomicAddrClean MemSet Cmo Assert "
         "Print PrintV2 Summary Save Restore GetNext IteratorV2 IteratorGetNext OutfeedEnqueueOp Assign "
         "AssignAdd AssignSub AssignVariableOp AssignAddVariableOp AssignSubVariableOp TemporaryVariable "
         "DestroyTemporaryVariable IsVariableInitialized VarIsInitializedOp ScatterUpdate ScatterAdd "
         "ScatterSub ScatterNdUpdate ScatterNdAdd ApplyAdam ApplyAdamD ApplyAdamW ApplyMomentum "
         "ApplyMomentumD ApplyGradientDescent ApplyRMSProp ApplyRMSPropD ApplyAdagrad ApplyAdagradD "
         "ApplyFtrl ApplyFtrlD NPUAllocFloatStatus NPUGetFloatStatus NPUClearFloatStatus HcomAllReduce "
         "HcomAllGather HcomBroadcast HcomReduce HcomReduceScatter HcomAllToAll HcomAllToAllV HcomSend "
         "HcomReceive"},
    };
    return kKinds[type];
  }

  std::vector<ir::Allocation> allocations(const ir::Module& module) const override {
    return allocations_of(module);
  }

  std::optional<uint32_t> shared_operand(const ir::Module& module, const ir::Op& op) const override {
    const bool is_view = ir::is_among(op.type, "Reshape Squeeze Unsqueeze ExpandDims");
    return is_view ? 0 : ir::Dialect::shared_operand(module, op);
  }
  bool is_commutative(const ir::Op& op) const override {
    if (op.type == "Eltwise") {  // A weighted sum has a coefficient for each operand.
      const ir::Attr* weights = ir::find_attr(op.attrs, "coeff");
      return weights == nullptr || weights->items().empty();
    }
    return ir::is_among(op.type,
                        "Add AddV2 AddN AccumulateNV2 Mul Maximum Minimum SquaredDifference Equal "
                        "NotEqual LogicalAnd LogicalOr BitwiseAnd BitwiseOr BitwiseXor");
  }

  ir::AttrRole role(const ir::Op& op, const ir::Attr& attr) const override { return attr_role(op, attr); }
  ir::AttrRole graph_role(const ir::Attr& attr) const override { return graph_attr_role(attr); }
  bool is_default(const ir::Op& op, const ir::Attr& attr) const override {
    return has_default_value(op, attr);
  }
};

}  // namespace

const ir::Dialect& dialect() {
  static const GeDialect kDialect;
  return kDialect;
}

}  // namespace irscope::formats::ge
