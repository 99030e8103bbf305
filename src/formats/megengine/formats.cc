#include "formats/megengine/formats.h"

#include "formats/megengine/container.h"
#include "formats/megengine/json_reader.h"
#include "formats/megengine/memory_files.h"

namespace irscope::formats::megengine {

std::vector<Format> formats() {
  return {
      {.name = "mge",
       .title = "MegEngine model",
       .detect = detect_model,
       .split = split_models,
       .read = read_model},
      {.name = "mge-json",
       .title = "MegEngine graph JSON",
       .detect = detect_json,
       .read = read_json,
       .decode_name = decode_plan_name},
  };
}

}  // namespace irscope::formats::megengine
