#include "formats/torch/reader.h"

#include "base/text.h"
#include "formats/digests.h"
#include "formats/input.h"
#include "formats/torch/classes.h"
#include "formats/torch/dialect.h"
#include "formats/torch/dynamo.h"
#include "formats/torch/kernel_graph.h"
#include "formats/torch/listing.h"
#include "formats/torch/lower.h"
#include "formats/torch/provenance.h"
#include "formats/torch/split.h"
#include "formats/torch/surroundings.h"

namespace irscope::formats::torch {
namespace {

/// The piece starts at `begin`, and ends with `text`.
Program parse_graphs(std::string_view text, size_t begin) {
  Program program;
  const Line first = line_from(text, begin);
  Line heading = first;
  while (!starts_listing(text, heading) && !starts_forward(heading) && class_started_by(heading).empty()) {
    if (heading.text.empty())
      throw ParseError(begin, "expected 'graph():', 'def forward(' or a module's class");
    heading = line_from(text, heading.end());
  }
  if (starts_listing(text, heading)) {
    parse_listing(text, heading, program);
    return program;
  }
  read_layers(text.substr(0, heading.begin), begin, program);
  const size_t end = parse_definitions(text, heading, program);
  if (first.text.ends_with(kExportHeading)) read_signature(text, end, program);
  if (has_constructor(text, heading)) {
    read_input_types(text, end, program);
    const bool is_repro = contains(text.substr(0, begin), "\nisolate_fails_code_str");
    if (is_repro && program.graphs[program.root].name != "Repro")
      program.errors.emplace_back(end, "the script ends before its main graph, the class 'Repro'");
  }
  return program;
}

Program parse_program(std::string_view text, size_t begin) {
  Program program = parse_graphs(text, begin);
  for (FxGraph& graph : program.graphs) graph.text = text;
  return program;
}

/// A graph that is part of some file.
struct GraphText {
  std::shared_ptr<const Source> source;
  Section range;
};

std::optional<GraphText> lowered_graph_of(const std::shared_ptr<const Source>& source, const Piece& piece) {
  if (piece.index) return GraphText{source, *static_cast<const Section*>(piece.index.get())};
  const std::shared_ptr<const Source> beside =
      contains(source->path(), "output_code") ? source->sibling("fx_graph_transformed.py") : nullptr;
  if (!beside) return std::nullopt;
  const std::shared_ptr<const Source> text = prepared(beside);
  return GraphText{text, {0, text->size()}};
}

/// Returns the graph that Inductor lowered, if the dump has all of it and it takes the wrapper's inputs.
std::optional<Program> program_for(const Wrapper& wrapper, const GraphText& graph) {
  try {
    Program program = parse_program(graph.source->bytes().substr(0, graph.range.end), graph.range.begin);
    const size_t inputs =
        std::ranges::count(program.graphs[program.root].nodes, FxNode::Kind::Placeholder, &FxNode::kind);
    if (!program.errors.empty() || inputs != wrapper.inputs.size()) return std::nullopt;
    recall_dynamo_names(*graph.source, graph.range.begin, program);
    return program;
  } catch (const ParseError&) {
    return std::nullopt;  // That graph is a stage too, and gives the message.
  }
}

ir::Module read_kernels(const std::shared_ptr<const Source>& source, const Piece& piece,
                        const ReadOptions& options) {
  const Wrapper wrapper = parse_wrapper(source->bytes().substr(0, piece.end), piece.begin);
  ir::Builder builder("fx", fx_dialect(), source);
  for (const ParseError& error : wrapper.errors) builder.add_error(error.offset(), error.what());
  const std::optional<GraphText> graph = lowered_graph_of(source, piece);
  if (const std::optional<Program> program = graph ? program_for(wrapper, *graph) : std::nullopt) {
    builder.keep(graph->source);
    lower_program(*program, options, builder);
    if (graph->source == source) read_digests(builder, graph->range.begin, graph->range.end);
    const std::optional<json::Document> provenance = provenance_of(*source, piece);
    const json::Value absent{};
    const KernelOps held =
        ops_of_launches(builder.module(), wrapper, provenance ? provenance->root()["cppCodeToPost"] : absent);
    group_into_kernels(builder, wrapper, held);
    if (held.is_inferred)
      builder.facts().note_on_kernels =
          "the dump lacks PyTorch's provenance mapping for this graph, so each kernel's ops are worked out "
          "from the "
          "buffers that it reads and writes; `irscope record --passes` keeps the mapping";
  } else {
    const Program launches = parse_program(builder.keep(Source::from_bytes("", launches_as_fx(wrapper))), 0);
    for (const ParseError& error : launches.errors) builder.add_error(wrapper.offset, error.what());
    lower_program(launches, options, builder);
    name_launches(builder, wrapper);
    builder.facts().note_on_kernels =
        "the dump lacks the graph that Inductor lowered, and with it the kernels' ops and source lines; add "
        "post_grad_graphs to TORCH_LOGS, or open the folder of TORCH_COMPILE_DEBUG";
  }
  builder.facts().lists_launches = true;
  builder.facts().how_to_time_kernels = "on a CPU, compile with TORCHINDUCTOR_CPP_ENABLE_KERNEL_PROFILE=1";
  return std::move(builder).finish();
}

}  // namespace

ir::Module read_fx(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options) {
  if (piece.label.phase == kKernelPhase) return read_kernels(source, piece, options);
  Program program = parse_program(source->bytes().substr(0, piece.end), piece.begin);
  if (program.graphs[program.root].nodes.empty() && !program.errors.empty())
    throw ParseError(program.errors[0]);
  recall_dynamo_names(*source, piece.begin, program);
  const std::optional<json::Document> provenance = provenance_of(*source, piece);
  ir::Builder builder("fx", fx_dialect(), std::move(source));
  for (const ParseError& error : program.errors) builder.add_error(error.offset(), error.what());
  lower_program(program, options, builder);
  read_digests(builder, piece.begin, piece.end);
  add_origins(builder, provenance);
  return std::move(builder).finish();
}

}  // namespace irscope::formats::torch
