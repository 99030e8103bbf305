#include "formats/foreign.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "formats/paddle/params.h"

namespace irscope::formats {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view magic;
  std::string_view verdict;
};

constexpr std::string_view kPickle =
    "it is a Python pickle, which irscope never loads, since that runs code; export the graph instead";
constexpr std::string_view kWebPage = "it is a web page, not a model; download the raw file instead";

constexpr auto kSignatures = std::to_array<Signature>({
    {0, "version https://git-lfs",
     "it is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"},
    {0, "<!DOCTYPE html", kWebPage},
    {0, "<!doctype html", kWebPage},
    {0, "<html", kWebPage},
    {0, "\x89PNG", "it is a PNG image, not a graph"},
    {0, "\xFF\xD8\xFF", "it is a JPEG image, not a graph"},
    {0, "%PDF-", "it is a PDF document, not a graph"},
    {0, "\177ELF", "it is a compiled program or library, not a graph"},
    {0, "\x93NUMPY", "it is a NumPy array, not a graph; `irscope compare` takes those"},
    {0, "\x89HDF", "it is an HDF5 file, such as a Keras model; export it to ONNX"},
    {0, "ML\xEFR",
     "it is MLIR bytecode, which only its own dialects can decode; print it as text with a tool that has "
     "them, "
     "such as `mlir-opt FILE -o model.mlir`, `stablehlo-opt` or `iree-opt`"},
    {0, "GGUF", "it is a GGUF file, which holds weights but no graph"},
    {4, "TFL3", "it is a TFLite model, which irscope does not read; convert it to ONNX"},
    {5, "\0\0\0{\""sv, "it is a safetensors file, which holds weights but no graph"},
    {0, "packed_model",
     "it is a MegEngine Lite package, which may be encrypted; open the model that was packed"},
    {0, "PICO", "it is an offline model (.om) for HiSilicon's SVP, which is not GE's format and is not read"},
    {0, "\xB7\x9C\x04\x05\x4F\x8D\xE5\xF7",
     "it is a TVM parameter file, which holds tensors but no graph; open the graph JSON beside it"},
    {0, "\x80\x02", kPickle},
    {0, "\x80\x03", kPickle},
    {0, "\x80\x04", kPickle},
    {0, "\x80\x05", kPickle},
});

/// A format of text that has both these in it.
struct TextSigns {
  std::string_view first;
  std::string_view second;
  std::string_view verdict;
};

constexpr size_t kTextLookedAt = 1 << 16;
constexpr auto kUnreadTexts = std::to_array<TextSigns>({
    {"graph(%", "aten::",
     "it is TorchScript's IR, which irscope does not read; print `torch.export.export(model, inputs)`, or "
     "export to ONNX"},
    {"entry_computation_name", "opcode",
     "it is XLA's HloProto, which irscope does not read; dump with --xla_dump_hlo_as_text"},
    {"opcode  ", "placeholder  ",
     "it is the table of FX's print_tabular, which lacks the types; save `gm.print_readable()`"},
    {"node {", " op: \"",
     "it is a TensorFlow GraphDef, which irscope does not read; convert it with tf2onnx, or dump its MLIR or "
     "HLO"},
    {"{ lambda ", " let",
     "it is a jaxpr, which irscope does not read; save `jax.jit(f).lower(*args).as_text()`"},
    {"target triple = ", "define ",
     "it is LLVM IR, which is below what irscope reads; dump an earlier stage"},
    {".version ", ".target sm_", "it is PTX, which is below what irscope reads; dump an earlier stage"},
    {"{ // block 0", "persist",
     "it is Paddle's printed ProgramDesc, which irscope does not read; open the .pdmodel"},
    {": SchedulerNode(", ".writes = ",
     "it is Inductor's loop IR, which irscope does not read; open fx_graph_transformed.py beside it"},
});

}  // namespace

std::optional<std::string> describe_foreign(const Source& source) {
  const std::string_view bytes = source.bytes();
  if (bytes.size() < 4096 && trim(bytes).empty()) {
    return "the file is empty; check that whatever wrote or copied it finished";
  }
  // A MegEngine model starts with its size, which can look like any short signature.
  if (bytes.size() >= 12 && bytes.substr(8).starts_with("mgv2")) return std::nullopt;
  if (paddle::is_params(bytes)) {
    return "it is a Paddle .pdiparams file, which holds weights but no graph; open the .json or .pdmodel "
           "beside it";
  }
  for (const Signature& signature : kSignatures) {
    if (bytes.size() > signature.offset && bytes.substr(signature.offset).starts_with(signature.magic)) {
      return std::string(signature.verdict);
    }
  }
  return std::nullopt;
}

std::string describe_unknown(const Source& source) {
  const std::string_view start = trim(source.bytes().substr(0, 256));
  if (!source.is_text())
    return "unknown format: binary data that is no graph irscope knows, or UTF-16 without a byte order mark";
  const std::string_view head = source.bytes().substr(0, kTextLookedAt);
  for (const TextSigns& known : kUnreadTexts) {
    if (contains(head, known.first) && contains(head, known.second)) return std::string(known.verdict);
  }
  const bool is_json = start.starts_with('{') && trim(start.substr(1)).starts_with('"');
  return fmt::format("unknown format: {} with no graph that irscope knows (it starts \"{}\")",
                     is_json ? "JSON" : "text",
                     printable(start.substr(0, std::min<size_t>(start.find('\n'), 40))));
}

}  // namespace irscope::formats
