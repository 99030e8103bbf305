#include "formats/tensorrt/framework.h"

#include "formats/tensorrt/dialect.h"
#include "formats/tensorrt/profile.h"
#include "formats/tensorrt/reader.h"

namespace irscope::formats::tensorrt {
namespace {

std::string_view describe_unsupported(std::string_view bytes) {
  if (!bytes.starts_with("ftrt") && !bytes.starts_with("ptrt")) return {};
  return "it is a TensorRT engine, which irscope does not read; save its layers with `trtexec "
         "--exportLayerInfo`";
}

}  // namespace

Framework framework() {
  return {
      .graphs =
          {{.name = "tensorrt", .title = "TensorRT layers", .detect = detect_layers, .read = read_layers}},
      .dialects = {&engine_dialect()},
      .profiles = {{&kProfile, 40}},
      .describe_unsupported = describe_unsupported,
  };
}

}  // namespace irscope::formats::tensorrt
