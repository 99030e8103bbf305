#include "formats/ge/formats.h"

#include <algorithm>

#include "base/error.h"
#include "formats/ge/assemble.h"
#include "formats/ge/dialect.h"
#include "formats/ge/dump_name.h"
#include "formats/ge/onnx_owners.h"
#include "formats/ge/onnx_reader.h"
#include "formats/ge/proto_detect.h"
#include "formats/ge/proto_reader.h"

namespace irscope::formats::ge {
namespace {

/// Drops the op that damage cut off before its type, and says whether any op is left.
bool salvage(ModelDef& model) {
  for (GraphDef& graph : model.graphs) {
    if (!graph.ops.empty() && graph.ops.back().type.empty()) graph.ops.pop_back();
  }
  return std::ranges::any_of(model.graphs, [](const GraphDef& graph) { return !graph.ops.empty(); });
}

/// Reads as much as `read` can.
ModelDef read_defs(ir::Builder& b, void (*read)(ir::Builder&, ModelDef&)) {
  ModelDef model;
  try {
    read(b, model);
  } catch (const ParseError& error) {
    if (!salvage(model)) throw;
    b.lose(error.offset(), error.what());
  }
  return model;
}

ir::Module read_ge_proto(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                         const ReadOptions& /*options*/) {
  ir::Builder b("ge-proto", dialect(), std::move(source));
  assemble(b, read_defs(b, read_proto_text));
  return std::move(b).finish();
}

ir::Module read_ge_onnx(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                        const ReadOptions& /*options*/) {
  ir::Builder b("ge-onnx", dialect(), std::move(source));
  ModelDef model = read_defs(b, read_onnx_text);
  guess_owners(model);
  assemble(b, model);
  return std::move(b).finish();
}

}  // namespace

std::vector<Format> formats() {
  return {
      {"ge-proto", "Ascend GE ge_proto text", detect_proto_text, nullptr, read_ge_proto, decode_proto_name},
      {"ge-onnx", "Ascend GE ge_onnx text", detect_onnx_text, nullptr, read_ge_onnx, decode_onnx_name},
  };
}

}  // namespace irscope::formats::ge
