#include "formats/onnx/ports.h"

#include <unordered_map>
#include <vector>

#include "base/text.h"

namespace irscope::formats::onnx {

std::span<const std::string_view> input_ports(std::string_view type) {
  static const auto kPorts = [] {
    std::unordered_map<std::string_view, std::vector<std::string_view>> ports;
    const auto add = [&](std::string_view types, std::string_view names) {
      for (std::string_view op : split(types, ' ')) ports[op] = split(names, ' ');
    };
    add("Reshape", "data shape");
    add("Expand", "input shape");
    add("ConstantOfShape", "shape");
    add("Squeeze Unsqueeze ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 "
        "ReduceLogSum ReduceLogSumExp ReduceSumSquare",
        "data axes");
    add("Gather GatherElements GatherND", "data indices");
    add("ScatterND ScatterElements", "data indices updates");
    add("Slice", "data starts ends axes steps");
    add("Split", "input split");
    add("Pad", "data pads constant_value axes");
    add("Tile", "input repeats");
    add("Clip", "input min max");
    add("Range", "start limit delta");
    add("Where", "condition X Y");
    add("TopK", "X K");
    add("CumSum", "x axis");
    add("Trilu", "input k");
    add("OneHot", "indices depth values");
    add("Dropout", "data ratio training_mode");
    add("Pow", "X Y");
    add("Sub Div Mod Less LessOrEqual Greater GreaterOrEqual MatMul", "A B");
    add("Gemm", "A B C");
    add("Conv ConvTranspose", "X W B");
    add("QuantizeLinear", "x y_scale y_zero_point");
    add("DequantizeLinear", "x x_scale x_zero_point");
    add("If", "cond");
    add("Loop", "M cond");
    return ports;
  }();
  const auto found = kPorts.find(type);
  return found == kPorts.end() ? std::span<const std::string_view>() : found->second;
}

}  // namespace irscope::formats::onnx
