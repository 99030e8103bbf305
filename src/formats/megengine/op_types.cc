#include "formats/megengine/op_types.h"

#include <fmt/core.h>

#include <array>
#include <unordered_map>

#include <xxhash.h>

#include "base/text.h"
#include "ir/dialect.h"

namespace irscope::formats::megengine {
namespace {

using ir::OpKind;

constexpr uint64_t kTypeIdSeed = 20160701;

// Every type that can be told from its id, by base name.
constexpr auto kTypes = std::to_array<std::pair<OpKind, std::string_view>>({
    {OpKind::Input, "Host2DeviceCopy InputCallback"},
    {OpKind::Output, "CallbackCaller OutputCallback"},
    {OpKind::Parameter,
     "SharedDeviceTensor SharedDeviceTensorWithFormat VolatileSharedDeviceTensor MultipleDeviceTensorHolder "
     "MultipleDeviceTensorWithFormatHolder"},
    {OpKind::Constant, "ImmutableTensor"},
    {OpKind::Convolution,
     "Convolution ConvolutionBackwardData ConvolutionBackwardFilter Convolution3D Convolution3DBackwardData "
     "Convolution3DBackwardFilter ConvBias BatchConvBias MaskConvolution DeformableConv "
     "DeformableConvBackwardData DeformableConvBackwardFilter Local LocalBackwardData LocalBackwardFilter "
     "GroupLocal GroupLocalBackwardData GroupLocalBackwardFilter LocalShare LocalShareBackwardData "
     "LocalShareBackwardFilter RegionRestrictedConvolution RegionRestrictedConvolutionBackwardData "
     "RegionRestrictedConvolutionBackwardFilter"},
    {OpKind::MatMul,
     "MatrixMul BatchedMatrixMul Dot RNN RNNBackward RNNCell LSTM LSTMBackward LSTMCell MultiHeadAttn "
     "MultiHeadAttnBackward"},
    {OpKind::Pool,
     "Pooling PoolingBackward AdaptivePooling AdaptivePoolingBackward ROIPooling ROIPoolingBackward ROIAlign "
     "ROIAlignBackward DeformablePSROIPooling DeformablePSROIPoolingBackward"},
    {OpKind::Normalization,
     "BatchNorm BatchNormBackward LayerNorm LayerNormBackward GroupNorm GroupNormBackward InstanceNorm "
     "InstanceNormBackward GeneralNorm GeneralNormBackward LRN LRNBackward"},
    {OpKind::Activation, "Softmax SoftmaxBackward"},
    {OpKind::Elementwise,
     "Elemwise ElemwiseMultiType ForceInplaceElemwise PowC AffineInt MaskedFill Where WhereBackward Cross"},
    {OpKind::Reduce, "Reduce Argmax Argmin Argsort ArgsortBackward TopK Cumsum Cumprod Norm CheckNonFinite"},
    {OpKind::Random,
     "UniformRNG GaussianRNG GammaRNG BetaRNG PoissonRNG PermutationRNG ShuffleRNG ShuffleRNGBackward "
     "ExponentialRNG MultinomialRNG Dropout DropoutBackward"},
    {OpKind::Generate, "Alloc Eye Fill Linspace"},
    {OpKind::Reshape,
     "Reshape Broadcast Dimshuffle AxisAddRemove Padding PaddingBackward Resize ResizeBackward Resize3D Flip "
     "Rotate Images2Neibs Images2NeibsBackward SlidingWindowTranspose SlidingWindowTransposeBackward"},
    {OpKind::Index,
     "Concat Split Subtensor SetSubtensor IncrSubtensor IndexingMultiAxisVec IndexingSetMultiAxisVec "
     "IndexingIncrMultiAxisVec MeshIndexing SetMeshIndexing IncrMeshIndexing BatchedMeshIndexing "
     "BatchedSetMeshIndexing BatchedIncrMeshIndexing IndexingOneHot IndexingSetOneHot IndexingRemap "
     "IndexingRemapBackward CondTake NonZero Diag DiagBackward ParamPackConcat ParamPackSplit"},
    {OpKind::ShapeOf, "GetVarShape"},
    {OpKind::Convert,
     "TypeCvt Copy RelayoutFormat FakeQuant FakeQuantBackward TQT TQTBackward LSQ LSQBackward"},
    {OpKind::Identity,
     "Identity MarkDynamicVar MarkNoBroadcastElemwise PersistentOutputStorage RequireInputDynamicStorage "
     "SetGrad ShapeHint"},
    {OpKind::Effect,
     "AddUpdate AssertEqual CallbackInjector NopCallback Sleep Timestamp VirtualDep LockAcquire LockRelease "
     "CollectiveComm AllGather RemoteSend RemoteRecv CondExecMark CondExecMarkIfNeed CondExecMerge "
     "CondExecPred CondExecPredLogical"},
    {OpKind::Unknown,
     "AtlasRuntimeOpr CambriconRuntimeOpr MagicMindRuntimeOpr TensorRTOpr TensorRTRuntimeOpr "
     "ExternCOprRunner "
     "CustomOpNode JITExecutor Correlation CorrelationBackwardData1 CorrelationBackwardData2 CvtColor "
     "DctChannelSelect GaussianBlur MaskPropagate MatrixInverse SVD NMSKeep NMSKeepMGB NvOf Remap "
     "RemapBackwardData RemapBackwardMat WarpAffine WarpPerspective WarpPerspectiveBackwardData "
     "WarpPerspectiveBackwardMat Loop opr::Loop LoopGrad InputMaker CounterProvider InvalidGrad VirtualGrad "
     "VirtualLoss"},
});

/// An id is the hash of the name without its version, or of the whole name with its closing NUL.
std::unordered_map<uint64_t, std::string> index_types() {
  std::unordered_map<uint64_t, std::string> types;
  for (const auto& [kind, names] : kTypes) {
    for (std::string_view base : split(names, ' ')) {
      for (const std::string& name : {std::string(base), std::string(base) + "Forward"}) {
        const std::string_view type = without_version(name);
        types.emplace(XXH64(name.data(), name.size(), kTypeIdSeed), type);
        for (const char* version : {"", "V0", "V1", "V2", "V3", "V4", "V5"}) {
          const std::string whole = name + version;
          types.emplace(XXH64(whole.c_str(), whole.size() + 1, kTypeIdSeed), type);
        }
      }
    }
  }
  return types;
}

}  // namespace

std::string_view type_of_id(uint64_t id) {
  static const std::unordered_map<uint64_t, std::string> kById = index_types();
  const auto found = kById.find(id);
  return found != kById.end() ? std::string_view(found->second) : "";
}

std::string unknown_type(uint64_t id) { return fmt::format("Unknown_{:016x}", id); }

std::string_view without_version(std::string_view name) {
  if (name.starts_with("opr::")) name.remove_prefix(5);
  if (name == "NMSKeepMGB") return "NMSKeep";
  const bool has_version =
      name.size() > 2 && name[name.size() - 2] == 'V' && name.back() >= '0' && name.back() <= '9';
  return has_version ? name.substr(0, name.size() - 2) : name;
}

std::string_view base_name(std::string_view type) {
  const size_t colon = type.rfind(':');
  if (colon != std::string_view::npos && colon + 1 < type.size()) type.remove_prefix(colon + 1);
  if (type.size() > 7 && type.ends_with("Forward")) type.remove_suffix(7);
  return type;
}

OpKind kind_of(std::string_view type) {
  for (const auto& [kind, names] : kTypes) {
    if (ir::is_among(base_name(type), names)) return kind;
  }
  return OpKind::Unknown;
}

}  // namespace irscope::formats::megengine
