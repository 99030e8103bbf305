#include "formats/torch/stages.h"

#include <array>

#include "base/text.h"

namespace irscope::formats::torch {
namespace {

struct KnownTitle {
  std::string_view start;
  std::string_view phase;
  std::string_view description;
};

constexpr std::string_view kDynamoTitle = "__compiled_fn_";
constexpr auto kKnownTitles = std::to_array<KnownTitle>({
    {kDynamoTitle, "dynamo", "As captured from Python"},
    {"BEFORE PRE GRAD", "pre_grad", "As Inductor receives it"},
    {"Joint graph", "joint", "Forward and backward together, in ATen ops"},
    {"Forward graph", "aot", "The forward part, in ATen ops"},
    {"Backward graph", "aot", "The backward part, in ATen ops"},
    {"AFTER POST GRAD", "post_grad", "After Inductor's graph passes"},
});

}  // namespace

StageLabel label_of_title(std::string_view title) {
  // After its number comes an id that differs from run to run.
  if (title.starts_with(kDynamoTitle)) title = title.substr(0, title.find('_', kDynamoTitle.size()));
  for (const KnownTitle& known : kKnownTitles) {
    if (title.starts_with(known.start))
      return {std::string(title), std::string(known.phase), std::string(known.description)};
  }
  return {std::string(title)};
}

std::optional<DumpName> decode_fx_name(std::string_view file_name) {
  if (file_name == "fx_graph_readable.py" || file_name == "fx_graph_runnable.py") {
    return DumpName{.label = {"fx_graph", "aot", "Before Inductor's graph passes"},
                    .number = "0",
                    .twin_rank = file_name == "fx_graph_readable.py" ? 0 : 1};
  }
  if (file_name == "fx_graph_transformed.py")
    return DumpName{.label = {"fx_graph_transformed", "post_grad", "After Inductor's graph passes"},
                    .number = "1"};
  if (!file_name.starts_with("fx-") || !file_name.ends_with(".txt")) return std::nullopt;
  const std::vector<std::string_view> parts = split(file_name.substr(0, file_name.size() - 4), '-');
  if (parts.size() != 5 || !parse_int(parts[1])) return std::nullopt;
  return DumpName{.label = {std::string(parts[4]), std::string(parts[3])},
                  .number = std::string(parts[1]),
                  .graph_id = std::string(parts[2])};
}

}  // namespace irscope::formats::torch
