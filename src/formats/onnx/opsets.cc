#include "formats/onnx/opsets.h"

#include <fmt/core.h>

#include <array>

#include "formats/onnx/dialect.h"
#include "formats/onnx/records.h"

namespace irscope::formats::onnx {
namespace {

constexpr int64_t kNewestOpset = 29;

struct Revision {
  int64_t opset;
  std::string_view ops;
};

/// The opsets at which a node that is written the same way computes something else, or becomes invalid. Most
/// revisions only allow more dtypes, operands or attributes, and are not here.
constexpr auto kRevisions = std::to_array<Revision>({
    {2, "Pad Split LpPool GlobalLpPool"},
    {4, "Concat"},
    {5, "Reshape"},
    {6, "Cast Selu Tile"},
    {7,
     "Add Sub Mul Div Pow And Or Xor Equal Greater Less Gemm PRelu BatchNormalization Dropout Upsample GRU "
     "LSTM "
     "RNN"},
    {9, "BatchNormalization Scan Upsample"},
    {10, "Slice TopK"},
    {11, "Clip Pad Resize ConvTranspose"},
    {12, "Dropout"},
    {13, "Softmax LogSoftmax Hardmax ReduceSum Split Squeeze Unsqueeze"},
    {14, "BatchNormalization"},
    {16, "RoiAlign"},
    {18,
     "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
     "ReduceSumSquare"},
    {20, "DFT GridSample"},
    {21, "GroupNormalization"},
    {22, "AveragePool MaxPool"},
    {24, "Attention Cast CastLike"},
});

/// Whether the revision touches a feature that the op uses.
bool is_affected(const ir::Op& op, int64_t opset) {
  const auto has = [&](std::string_view name) { return ir::find_attr(op.attrs, name) != nullptr; };
  const auto number = [&](std::string_view name, int64_t otherwise) {
    return has(name) ? ir::find_attr(op.attrs, name)->as_int() : otherwise;
  };
  const auto text = [&](std::string_view name) {
    return has(name) ? ir::find_attr(op.attrs, name)->as_str().view() : "";
  };
  // Before opset 13 these normalise over the axis and all after it, which is the same for the last one.
  if (ir::is_among(op.type, "Softmax LogSoftmax Hardmax")) return number("axis", -1) != -1;
  if (op.kind == ir::OpKind::Pool && opset == 22) return number("ceil_mode", 0) != 0;
  if (op.type == "ConvTranspose") return has("output_shape") || text("auto_pad").starts_with("SAME");
  if (op.type == "BatchNormalization" && opset > 7) return op.results.size() > 1 || number("spatial", 1) == 0;
  if (op.type == "RoiAlign") return !has("coordinate_transformation_mode");
  if (op.type == "Attention") return number("is_causal", 0) != 0;
  if (opset == 24) return op.type == "Cast" && text("to").ends_with("fnuz");
  // An attribute became an operand. An op that has neither means the same.
  if (op.kind == ir::OpKind::Reduce || ir::is_among(op.type, "Squeeze Split Clip Dropout")) {
    return opset == 7 || op.operands.size() > 1 || has("axes") || has("split") || has("min") || has("max") ||
           has("ratio") || has("k");
  }
  return true;
}

/// A function imports its own opsets. Gives 0 if the domain is not imported.
int64_t imported_version(const ir::Module& module, const ir::Op& op, std::string_view domain) {
  for (ir::OpId inner = module.id(op); inner; inner = module.owner(inner)) {
    const ir::Attr* opsets = ir::find_attr(module[module[module[inner].block].region].attrs, "opsets");
    if (const ir::Attr* version = opsets != nullptr ? ir::find_attr(opsets->items(), domain) : nullptr)
      return version->as_int();
  }
  return 0;
}

}  // namespace

std::string definition_of(const ir::Module& module, const ir::Op& op) {
  if (op.kind == ir::OpKind::Call) return {};  // Its body is compared.
  const ir::Attr* domain = ir::find_attr(op.attrs, "domain");
  const int64_t version =
      imported_version(module, op, domain != nullptr ? domain->as_str().view() : kStandardDomain);
  int64_t since = domain != nullptr || !has_schema(op) || version > kNewestOpset ? version : 0;
  for (const Revision& revision : kRevisions) {
    if (revision.opset <= version && ir::is_among(op.type, revision.ops) && is_affected(op, revision.opset))
      since = std::max(since, revision.opset);
  }
  return since > 1 ? fmt::format("as of opset {}", since) : "";
}

}  // namespace irscope::formats::onnx
