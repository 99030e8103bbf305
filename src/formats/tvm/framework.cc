#include "formats/tvm/framework.h"

#include "formats/tvm/dialect.h"
#include "formats/tvm/executor.h"
#include "formats/tvm/labels.h"
#include "formats/tvm/profile.h"
#include "formats/tvm/reader.h"
#include "formats/tvm/relax_dialect.h"
#include "formats/tvm/relax_reader.h"
#include "formats/tvm/relax_split.h"
#include "formats/tvm/saved.h"
#include "formats/tvm/split.h"
#include "formats/tvm/tensor_dump.h"

namespace irscope::formats::tvm {
namespace {

std::string_view describe_unsupported(std::string_view bytes) {
  if (!bytes.starts_with("\xB7\x9C\x04\x05\x4F\x8D\xE5\xF7")) return {};
  return "it is a TVM parameter file, which holds tensors but no graph; open the graph JSON beside it";
}

}  // namespace

Framework framework() {
  return {
      .graphs = {{.name = "tvm-json",
                  .title = "TVM module JSON",
                  .detect = detect_saved_module,
                  .read = read_saved_module},
                 {.name = "tvm-graph",
                  .title = "TVM graph JSON",
                  .detect = detect_executor_graph,
                  .read = read_executor_graph,
                  .decode_name = decode_debug_name},
                 {.name = "relax",
                  .title = "TVM Relax script",
                  .detect = detect_relax,
                  .split = split_relax,
                  .read = read_relax,
                  .sections_of = relax_sections},
                 {.name = "relay",
                  .title = "TVM Relay text",
                  .detect = detect_relay,
                  .split = split_relay,
                  .read = read_relay,
                  .decode_name = decode_pair_name,
                  .sections_of = whole_piece}},
      .dialects = {&executor_dialect(), &relax_dialect(), &relay_dialect()},
      .profiles = {{&kDebugTrace, 30}, {&kReport, 30}},
      .tensors = {{&kTensorDump, 50}},
      .describe_unsupported = describe_unsupported,
  };
}

}  // namespace irscope::formats::tvm
