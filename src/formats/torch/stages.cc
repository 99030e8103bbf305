#include "formats/torch/stages.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/torch/reader.h"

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

std::string_view digits_after(std::string_view text, std::string_view key) {
  const size_t at = text.rfind(key);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + key.size());
  return text.substr(0, text.find_first_not_of("0123456789"));
}

/// depyf writes `__compiled_fn_3 Forward graph 0.py`, or later `__compiled_fn_3.Forward_graph.0.py`.
std::optional<DumpName> decode_depyf_name(std::string_view file_name) {
  const size_t title_at = file_name.find_first_of(" .");
  std::string title(file_name.substr(title_at + 1));
  std::ranges::replace_if(title, [](char c) { return c == '_' || c == '.'; }, ' ');
  auto known =
      std::ranges::find_if(kKnownTitles, [&](const KnownTitle& one) { return title.starts_with(one.start); });
  if (title.starts_with("Captured Graph")) known = kKnownTitles.begin();
  if (known == kKnownTitles.end()) return std::nullopt;
  // The backward graph is compiled second, and so gets the second file of Inductor's.
  const bool is_backward =
      known->start == "Backward graph" || (known->phase == "post_grad" && !title.ends_with(" 0 py"));
  const std::string_view name = known == kKnownTitles.begin() ? "Captured Graph" : known->start;
  return DumpName{
      .label = {std::string(name), std::string(known->phase), std::string(known->description)},
      .number = std::to_string(known - kKnownTitles.begin()),
      .graph_id = std::string(digits_after(file_name, kDynamoTitle)) + (is_backward ? "_backward" : "")};
}

}  // namespace

std::string frame_in_header(std::string_view line) {
  for (size_t at = line.find('['); at != std::string_view::npos; at = line.find('[', at + 1)) {
    const std::vector<std::string_view> numbers =
        split(line.substr(at + 1, line.find_first_of("]_", at) - at - 1), '/');
    if (numbers.size() == 2 && parse_int(numbers[0]) && parse_int(numbers[1]))
      return std::string(numbers[0]) + "." + std::string(numbers[1]);
  }
  return "";
}

std::string frame_in_trace_record(std::string_view line) {
  const std::string frame(digits_after(line, "\"frame_id\": "));
  return frame.empty() ? "" : frame + "." + std::string(digits_after(line, "\"frame_compile_id\": "));
}

StageLabel label_of_trace_record(std::string_view line) {
  // A record starts with its kind, and some kinds go on with a name.
  constexpr std::string_view kName = R"(": {"name": ")";
  line.remove_prefix(std::min(line.find("{\"") + 2, line.size()));
  const std::string_view kind = line.substr(0, line.find('"'));
  line.remove_prefix(line.substr(kind.size()).starts_with(kName) ? kind.size() + kName.size() : 0);
  const std::string_view name = line.substr(0, line.find('"'));
  // The script that reproduces a graph holds the one that comes next once more.
  StageLabel label = {.name = std::string(name),
                      .phase = std::string(kind == "graph_dump" ? kBackendPhase : "aot"),
                      .is_aside = name == "fx_graph_runnable"};
  for (const char* phase : {"dynamo", "pre_grad", "joint", "post_grad"}) {
    if (contains(name, phase)) label.phase = phase;
  }
  return label;
}

StageLabel label_of_kernels() {
  return {"output_code", std::string(kKernelPhase),
          "The kernels that Inductor generated, and its library calls"};
}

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
  if (file_name.starts_with(kDynamoTitle) && file_name.ends_with(".py")) return decode_depyf_name(file_name);
  if (file_name == "fx_graph_readable.py" || file_name == "fx_graph_runnable.py") {
    return DumpName{.label = {"fx_graph", "aot", "Before Inductor's graph passes"},
                    .number = "0",
                    .twin_rank = file_name == "fx_graph_readable.py" ? 0 : 1};
  }
  if (file_name == "fx_graph_transformed.py")
    return DumpName{.label = {"fx_graph_transformed", "post_grad", "After Inductor's graph passes"},
                    .number = "1"};
  if (file_name == "output_code.py") return DumpName{.label = label_of_kernels(), .number = "2"};
  if (file_name == "breaks.log" || file_name == "inductor_provenance_tracking_node_mappings.json")
    return DumpName{.label = {std::string(file_name)}, .is_companion = true};
  if (!file_name.starts_with("fx-") || !file_name.ends_with(".txt")) return std::nullopt;
  const std::vector<std::string_view> parts = split(file_name.substr(0, file_name.size() - 4), '-');
  if (parts.size() != 5 || !parse_int(parts[1])) return std::nullopt;
  return DumpName{.label = {std::string(parts[4]), std::string(parts[3])},
                  .number = std::string(parts[1]),
                  .graph_id = std::string(parts[2])};
}

}  // namespace irscope::formats::torch
