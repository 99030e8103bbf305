#include "formats/megengine/interpret.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/megengine/dialect.h"
#include "formats/megengine/op_types.h"
#include "formats/megengine/param_schema.h"
#include "formats/megengine/tensors.h"

namespace irscope::formats::megengine {
namespace {

using ir::is_among;

constexpr int64_t kLongestShape = 7;

struct Ports {
  std::string_view types;
  std::string_view operands;
  std::string_view results;
};

constexpr auto kPorts = std::to_array<Ports>({
    {"Convolution Convolution3D ConvBias BatchConvBias Local GroupLocal LocalShare", "src filter bias z"},
    {"ConvolutionBackwardData Convolution3DBackwardData", "filter diff src"},
    {"ConvolutionBackwardFilter Convolution3DBackwardFilter", "src diff filter"},
    {"DeformableConv", "src filter offset mask"},
    {"MatrixMul BatchedMatrixMul Dot", "A B"},
    {"BatchNorm", "x scale bias mean variance"},
    {"LayerNorm GroupNorm InstanceNorm GeneralNorm", "data weight bias", "dst mean rstd"},
    {"Reshape Broadcast Reduce AdaptivePooling Resize", "src shape"},
    {"WarpAffine", "src mat shape"},
    {"ROIAlign ROIPooling", "src rois shape", "dst index"},
    {"TopK", "data k", "values indices"},
    {"Argsort", "src", "sorted indices"},
    {"CondTake", "data mask", "values indices"},
    {"IndexingOneHot IndexingSetOneHot", "src index value"},
    {"Linspace", "start stop num"},
    {"AssertEqual", "expect get error"},
    {"AddUpdate", "dest delta"},
});

/// Whether MegEngine made the name up from ids, which differ from dump to dump: `conv(x,w)[52]`,
/// `const{4,3}[7]`, `h2d[9]`, `multi_dv[3]:o1`. A tracer's `net.RELU[1]` counts uses, and is a real name.
bool is_default_name(std::string_view name) {
  const size_t open = name.rfind('[');
  const size_t close = name.rfind(']');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open) return false;
  if (!parse_int(name.substr(open + 1, close - open - 1))) return false;
  if (close + 1 < name.size() && name[close + 1] != ':') return false;
  const std::string_view stem = name.substr(0, open);
  return stem.find_first_of("({<") != std::string_view::npos ||
         is_among(
             stem,
             "h2d shared shared_with_format volatile_shared multi_dv multi_dv_with_format input_callback");
}

void set_default_name_aside(ir::Builder& b, Str& name, ir::Attrs& attrs) {
  if (!is_default_name(name)) return;
  append_attr(b, attrs, "default_name", ir::Attr::string(name));
  name = {};
}

/// Graph JSON has no parameters, but an Elemwise's default name starts with its mode.
void take_mode_from_name(ir::Builder& b, ir::Op& op) {
  if (!is_elemwise(op) || ir::find_attr(op.attrs, "mode") != nullptr || !is_default_name(op.name)) return;
  const std::string_view mode = op.name.view().substr(0, op.name.view().find('('));
  for (uint8_t kind : {tag::kElemwise, tag::kElemwiseMultiType}) {
    const std::vector<std::string_view>& modes = param_fields(kind)->front().enumerators;
    if (std::ranges::find(modes, mode) == modes.end()) continue;
    append_attr(b, op.attrs, "mode", ir::Attr::symbol(b.str(mode)));
    return;
  }
}

/// A tracer names ops after the modules around them: `net.layer1.conv.Convolution`.
std::string scope_in(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || name.find_first_of("({< ") != std::string_view::npos) return {};
  std::string scope(name.substr(0, dot));
  std::ranges::replace(scope, '.', '/');
  return scope;
}

/// A tracer saves both weights and literals as ImmutableTensor. Shapes, indices and unnamed scalars count as
/// literals.
bool is_literal(const ir::Value& value) {
  const std::optional<int64_t> count = ir::element_count(value.type);
  if (!count) return value.name.empty();
  const bool may_be_index = value.type->dtype == "int32" || value.type->dtype.empty();
  return (may_be_index && value.type->dims.size() == 1 && *count <= kLongestShape) ||
         (*count <= 1 && value.name.empty());
}

void set_roles(ir::Builder& b, ir::Op& op) {
  if (op.results.empty()) return;
  ir::Value& first = b[op.results[0]];
  if (op.kind == ir::OpKind::Constant && !is_literal(first)) op.kind = ir::OpKind::Parameter;
  if (op.kind == ir::OpKind::Constant) first.role = ir::ValueRole::Constant;
  if (op.kind == ir::OpKind::Input) {
    first.role = ir::ValueRole::Input;
    if (op.name.empty()) op.name = first.name;
  }
  if (op.kind != ir::OpKind::Parameter) return;
  for (ir::ValueId result : op.results) b[result].role = ir::ValueRole::Weight;
}

/// The bounds of an indexing op follow its data, in the order of its attribute.
std::vector<std::string_view> index_ports(const ir::Op& op, const ir::Attr& index) {
  std::vector<std::string_view> names = {"src"};
  if (contains(op.type, "Set") || contains(op.type, "Incr")) names.emplace_back("value");
  for (const ir::Attr& axis : index.items()) {
    for (std::string_view bound : {"begin", "end", "step", "idx"}) {
      if (contains(axis.as_str(), bound)) names.push_back(bound);
    }
  }
  if (names.size() != op.operands.size()) names.clear();
  return names;
}

void name_ports(ir::Builder& b, ir::Op& op) {
  const auto ports = std::ranges::find_if(
      kPorts, [&](const Ports& known) { return is_among(base_name(op.type), known.types); });
  std::vector<std::string_view> names;
  if (ports != kPorts.end()) {
    const std::vector<std::string_view> results = split(ports->results, ' ');
    for (size_t i = 0; i < results.size() && results.size() == op.results.size(); ++i)
      b[op.results[i]].port = b.str(results[i]);
    names = split(ports->operands, ' ');
  } else if (const ir::Attr* index = ir::find_attr(op.attrs, "index")) {
    names = index_ports(op, *index);
  }
  if (names.size() < op.operands.size() || op.operands.empty()) return;
  const std::span<ir::Operand> operands = b.store(op.operands);
  for (size_t i = 0; i < operands.size(); ++i) operands[i].port = b.str(names[i]);
  op.operands = operands;
}

bool is_activation(const ir::Op& op) {
  return is_among(plain_mode(op),
                  "RELU RELU6 PRELU SIGMOID HSIGMOID LOGSIGMOID TANH FAST_TANH H_SWISH SILU GELU SOFTPLUS");
}

}  // namespace

void interpret(ir::Builder& b) {
  for (size_t i = 0; i < b.op_count(); ++i) {
    ir::Op& op = b[ir::OpId(i)];
    take_mode_from_name(b, op);
    set_default_name_aside(b, op.name, op.attrs);
    for (ir::ValueId result : op.results) set_default_name_aside(b, b[result].name, b[result].attrs);
    if (is_activation(op)) op.kind = ir::OpKind::Activation;
    set_roles(b, op);
    name_ports(b, op);
    if (op.kind == ir::OpKind::Output && op.name.empty() && op.operands.size() == 1) {
      op.name = b[op.operands[0].value].name;
    }
    const bool is_holder = op.kind == ir::OpKind::Parameter && op.results.size() > 1;
    if (op.kind == ir::OpKind::Input || op.kind == ir::OpKind::Output || is_holder) continue;
    op.scope = b.str(scope_in(op.name.empty() && !op.results.empty() ? b[op.results[0]].name : op.name));
  }
}

}  // namespace irscope::formats::megengine
