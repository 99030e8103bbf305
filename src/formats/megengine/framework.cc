#include "formats/megengine/framework.h"

#include "formats/megengine/compare_report.h"
#include "formats/megengine/container.h"
#include "formats/megengine/dialect.h"
#include "formats/megengine/json_reader.h"
#include "formats/megengine/memory_files.h"
#include "formats/megengine/profile.h"
#include "formats/megengine/tensor_dump.h"

namespace irscope::formats::megengine {
namespace {

/// A model of version 2 starts with its size, which can look like any short magic number.
bool has_inner_magic(std::string_view bytes) {
  return bytes.size() >= 12 && bytes.substr(8).starts_with("mgv2");
}

std::string_view describe_unsupported(std::string_view bytes) {
  if (!bytes.starts_with("packed_model")) return {};
  return "it is a MegEngine Lite package, which may be encrypted; open the model that was packed";
}

}  // namespace

Framework framework() {
  return {
      .graphs = {{.name = "mge",
                  .title = "MegEngine model",
                  .detect = detect_model,
                  .split = split_models,
                  .read = read_model},
                 {.name = "mge-json",
                  .title = "MegEngine graph JSON",
                  .detect = detect_json,
                  .read = read_json,
                  .decode_name = decode_plan_name}},
      .dialects = {&dialect()},
      .profiles = {{&kProfile, 70}, {&kTimeline, 70}},
      .tensors = {{&kTensorDump, 30}},
      .read_memory_plan = read_memory_file,
      .memory_plan_beside = find_plan_beside,
      .read_comparison_report = read_compare_report,
      .has_inner_magic = has_inner_magic,
      .describe_unsupported = describe_unsupported,
  };
}

}  // namespace irscope::formats::megengine
