#include "formats/torch/profile.h"

#include <array>

#include "base/text.h"
#include "formats/trace/items.h"
#include "formats/trace/timeline.h"

namespace irscope::formats::trace {
namespace {

/// PyTorch names a tensor's dtype by its C++ type.
std::string torch_dtype(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"float", "float32"},
      {"double", "float64"},
      {"c10::Half", "float16"},
      {"c10::BFloat16", "bfloat16"},
      {"long int", "int64"},
      {"long", "int64"},
      {"long long", "int64"},
      {"__int64", "int64"},
      {"int", "int32"},
      {"short int", "int16"},
      {"short", "int16"},
      {"signed char", "int8"},
      {"unsigned char", "uint8"},
      {"c10::complex<float>", "complex64"},
      {"c10::complex<double>", "complex128"},
  });
  for (const auto& [theirs, ours] : kNames) {
    if (name == theirs) return std::string(ours);
  }
  return std::string(name);
}

/// Every argument is listed; those that are not tensors are passed over.
std::vector<TimedTensor> torch_inputs(std::string_view all_dims, std::string_view all_types) {
  std::vector<TimedTensor> inputs;
  Items types(all_types);
  for (Items dims(all_dims); dims.next() && types.next();) {
    const std::string_view type = bare(types.value());
    if (type == "TensorList") {
      for (Items list(dims.value()); list.next();) inputs.push_back({"", dims_in(list.value())});
    } else if (!type.empty() && !type.starts_with("Scalar") && type != "GenericList") {
      inputs.push_back({torch_dtype(type), dims_in(dims.value())});
    }
  }
  return inputs;
}

uint32_t torch_row(ProfileBuilder& builder, const Span& span) {
  std::string_view dims;
  std::string_view types;
  for (Items args(span.args); (dims.empty() || types.empty()) && args.next();) {
    if (args.key() == "Input Dims" || args.key() == "Input dims") dims = args.value();
    if (args.key() == "Input type") types = args.value();
  }
  const auto [row, is_new] = builder.row({span.name, dims, types});
  if (is_new) {
    builder[row].name = builder[row].type = unescaped(span.name);
    builder[row].is_backward = span.name.starts_with("autograd::engine::evaluate_function");
    set_tensors(builder[row], torch_inputs(dims, types), {});
  }
  return row;
}

/// Each device vendor has its own category for kernels, but all record the stream that a kernel ran on.
/// Ascend's tasks have no category, and record the type of core instead.
void add_other_devices_kernel(const Span& span, Timeline& timeline) {
  const std::string_view kind = span.category;
  if (kind == "python_function" || contains(kind, "annotation") || contains(kind, "sync")) return;
  const std::string_view task = bare(member(span.args, "Task Type"));
  const bool is_copy = contains(kind, "memcpy") || contains(task, "MEMCPY");
  const bool computes = contains(task, "AI_") || contains(task, "_AI") || contains(task, "DSA");
  if (task.empty() ? !member(span.args, "stream").empty() : computes || is_copy)
    timeline.add_named_kernel(span, member(span.args, "correlation"), is_copy);
}

/// The capitalised categories are those of PyTorch 1.
void read_pytorch(ProfileBuilder& builder) {
  Timeline timeline(builder);
  timeline.keep_calls();
  timeline.read([&](const Span& span) {
    const std::string_view kind = span.category;
    const bool is_copy = kind == "gpu_memcpy" || kind == "Memcpy";
    if (kind == "cpu_op" || kind == "Operator") {
      timeline.add_op(span, torch_row(builder, span));
    } else if (kind.ends_with("_runtime") || kind.ends_with("_driver") || kind == "Runtime") {
      timeline.add_launch(span, member(span.args, "correlation"));
    } else if (is_copy || kind == "kernel" || kind == "Kernel" || kind == "gpu_memset" || kind == "Memset") {
      timeline.add_named_kernel(span, member(span.args, "correlation"), is_copy);
    } else {
      add_other_devices_kernel(span, timeline);
    }
  });
  timeline.finish();
}

bool is_pytorch(const Source& source) {
  return starts_with_any_sign(source, {"\"cpu_op\"", "\"deviceProperties\"", "\"baseTimeNanoseconds\"",
                                       "\"cuda_runtime\"", "\"gpu_user_annotation\""});
}

}  // namespace
}  // namespace irscope::formats::trace

namespace irscope::formats::torch {

const ProfileFormat kProfile = {"torch-trace", true, trace::is_pytorch, trace::read_pytorch};

}  // namespace irscope::formats::torch
