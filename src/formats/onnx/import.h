#pragma once

#include "base/error.h"
#include "formats/onnx/dialect.h"
#include "formats/onnx/lower.h"
#include "formats/onnx/parser.h"

namespace irscope::formats::onnx {

/// Reads the ModelProto that `in` stands at the start of, which is all of `source`. See Format::read.
template <proto::Reader R>
ir::Module import_model(R& in, std::string format, std::shared_ptr<const Source> source) {
  ir::Builder builder(std::move(format), dialect(), std::move(source));
  ModelRecord model;
  try {
    Parser<R>(in, builder, model).run();
  } catch (const ParseError& error) {
    const GraphRecord& graph = model.graph;
    const bool has_node = !graph.nodes.empty() && (graph.nodes[0].is_whole || !graph.nodes[0].type.empty());
    if (!has_node && graph.inputs.empty() && graph.initializers.empty()) throw;
    builder.add_error(error.offset(), std::string(error.what()) + "; what comes before this place is kept");
  }
  if (!model.has_graph) {
    throw ParseError(builder.source().size(), "the model has no graph; the file may be cut short");
  }
  lower_model(model, builder);
  return std::move(builder).finish();
}

}  // namespace irscope::formats::onnx
