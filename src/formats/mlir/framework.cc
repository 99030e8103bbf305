#include "formats/mlir/framework.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/mlir/dialect.h"
#include "formats/mlir/log.h"
#include "formats/mlir/reader.h"

namespace irscope::formats::mlir {
namespace {

/// Triton's cache has each stage of a kernel under the kernel's name, with an extension for the stage.
std::optional<DumpName> decode_triton_name(std::string_view file_name) {
  constexpr auto kExtensions = std::to_array<std::string_view>({".source", ".ttir", ".ttgir"});
  const auto found = std::ranges::find_if(
      kExtensions, [&](std::string_view extension) { return file_name.ends_with(extension); });
  if (found == kExtensions.end() || (file_name[0] >= '0' && file_name[0] <= '9')) return std::nullopt;
  return DumpName{.label = {std::string(file_name)},
                  .extension_order = static_cast<int>(found - kExtensions.begin())};
}

std::string_view describe_unsupported(std::string_view bytes) {
  if (!bytes.starts_with("ML\xEFR")) return {};
  return "it is MLIR bytecode, which only its own dialects can decode; print it as text with a tool that has "
         "them, such as `mlir-opt FILE -o model.mlir`, `stablehlo-opt` or `iree-opt`";
}

}  // namespace

Framework framework() {
  return {
      .graphs = {{.name = "mlir",
                  .title = "MLIR text",
                  .detect = detect_text,
                  .split = split_text,
                  .read = read_text,
                  .decode_name = decode_triton_name,
                  .sections_of = sections_of}},
      .dialects = {&dialect()},
      .describe_unsupported = describe_unsupported,
  };
}

}  // namespace irscope::formats::mlir
