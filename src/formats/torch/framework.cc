#include "formats/torch/framework.h"

#include "base/text.h"
#include "formats/digests.h"
#include "formats/torch/classes.h"
#include "formats/torch/dialect.h"
#include "formats/torch/dynamo.h"
#include "formats/torch/listing.h"
#include "formats/torch/lower.h"
#include "formats/torch/profile.h"
#include "formats/torch/split.h"
#include "formats/torch/stages.h"
#include "formats/torch/surroundings.h"

namespace irscope::formats::torch {
namespace {

/// The piece starts at `begin`, and ends with `text`.
Program parse_program(std::string_view text, size_t begin) {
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

ir::Module read_fx(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options) {
  Program program = parse_program(source->bytes().substr(0, piece.end), piece.begin);
  if (program.graphs[program.root].nodes.empty() && !program.errors.empty())
    throw ParseError(program.errors[0]);
  recall_dynamo_names(*source, piece.begin, program);
  ir::Builder builder("fx", fx_dialect(), std::move(source));
  for (const ParseError& error : program.errors) builder.add_error(error.offset(), error.what());
  lower_program(program, options, builder);
  read_digests(builder, piece.begin, piece.end);
  return std::move(builder).finish();
}

constexpr UnsupportedText kTorchScript = {
    "graph(%", "aten::",
    "it is TorchScript's IR, which irscope does not read; print `torch.export.export(model, inputs)`, or "
    "export to ONNX"};
constexpr UnsupportedText kTabularGraph = {
    "opcode  ", "placeholder  ",
    "it is the table of FX's print_tabular, which lacks the types; save `gm.print_readable()`"};
constexpr UnsupportedText kInductorLoops = {
    ": SchedulerNode(", ".writes = ",
    "it is Inductor's loop IR, which irscope does not read; open fx_graph_transformed.py beside it"};

}  // namespace

Framework framework() {
  return {
      .graphs = {{.name = "fx",
                  .title = "PyTorch FX",
                  .detect = detect_fx,
                  .split = split_fx,
                  .read = read_fx,
                  .decode_name = decode_fx_name,
                  .sections_of = whole_piece}},
      .dialects = {&fx_dialect()},
      .profiles = {{&kProfile, 50}},
      .unsupported_texts = {{kTorchScript, 30}, {kTabularGraph, 10}, {kInductorLoops, -20}},
  };
}

}  // namespace irscope::formats::torch
