#include "formats/torch/framework.h"

#include "formats/torch/breaks.h"
#include "formats/torch/dialect.h"
#include "formats/torch/profile.h"
#include "formats/torch/pt2.h"
#include "formats/torch/reader.h"
#include "formats/torch/schedule.h"
#include "formats/torch/split.h"
#include "formats/torch/stages.h"

namespace irscope::formats::torch {
namespace {

constexpr UnsupportedText kTorchScript = {
    "graph(%", "aten::",
    "it is TorchScript's IR, which irscope does not read; print `torch.export.export(model, inputs)`, or "
    "export to ONNX"};
constexpr UnsupportedText kTabularGraph = {
    "opcode  ", "placeholder  ",
    "it is the table of FX's print_tabular, which lacks the types; save `gm.print_readable()`"};

}  // namespace

Framework framework() {
  return {
      .graphs = {{.name = "pt2", .title = "PyTorch exported program", .detect = detect_pt2, .read = read_pt2},
                 {.name = "fx",
                  .title = "PyTorch FX",
                  .detect = detect_fx,
                  .split = split_fx,
                  .read = read_fx,
                  .decode_name = decode_fx_name,
                  .sections_of = whole_piece},
                 {.name = "inductor-ir",
                  .title = "Inductor's fusion IR",
                  .detect = detect_schedule,
                  .split = split_schedules,
                  .read = read_schedule,
                  .decode_name = decode_schedule_name}},
      .dialects = {&fx_dialect(), &schedule_dialect()},
      .profiles = {{&kProfile, 50}},
      .read_graph_breaks = read_breaks,
      .unsupported_texts = {{kTorchScript, 30}, {kTabularGraph, 10}},
  };
}

}  // namespace irscope::formats::torch
