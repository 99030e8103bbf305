#include "formats/tvm/inference.h"

#include <algorithm>

namespace irscope::formats::tvm {
namespace {

struct Printed {
  std::string_view text;
  StageLabel* label = nullptr;
  size_t lines = 0;

  bool is_inference() const { return label->name == "InferType"; }
};

size_t count_types(std::string_view text) {
  constexpr std::string_view kComment = "/* ty=";
  size_t count = 0;
  for (size_t at = text.find(kComment); at != std::string_view::npos; at = text.find(kComment, at + 1))
    ++count;
  return count;
}

bool only_adds_types(const Printed& before, const Printed& after) {
  if (before.lines != after.lines) return false;
  return before.text == after.text || count_types(before.text) < count_types(after.text);
}

/// Whether the InferType at the start of `rest` was run on the model, between two passes. `previous` is the
/// last stage of the main line, if any, and `next_pass` the first stage of `rest` that is no InferType.
bool is_outer(const Printed* previous, std::span<const Printed> rest, const Printed& next_pass) {
  const Printed& it = rest[0];
  if (it.label->is_before && rest[1].is_inference() && !rest[1].label->is_before) {
    return is_outer(previous, rest.subspan(1), next_pass);
  }
  if (previous != nullptr && only_adds_types(*previous, it)) return true;
  if (it.label->is_before) return it.lines == next_pass.lines;
  // The module is new: the first, or one that was changed outside any pass. The next pass starts from it, or
  // leaves it as it is and runs an InferType of its own.
  if (rest[1].label->is_before && !rest[1].is_inference() &&
      (previous == nullptr || !previous->label->is_before)) {
    return it.text == rest[1].text;
  }
  if (previous == nullptr) return it.lines == next_pass.lines || rest.size() == 2 || !rest[1].is_inference();
  return rest[1].is_inference() && !rest[1].label->is_before && rest[1].text == it.text &&
         next_pass.text == it.text;
}

}  // namespace

void set_inner_inference_aside(std::string_view text, std::span<Piece> pieces) {
  if (std::ranges::none_of(pieces, [](const Piece& piece) { return piece.label.name == "InferType"; }))
    return;
  std::vector<Printed> line;
  for (Piece& piece : pieces) {
    const std::string_view module = text.substr(piece.begin, piece.end - piece.begin);
    if (!piece.label.is_aside)
      line.push_back({module, &piece.label, static_cast<size_t>(std::ranges::count(module, '\n'))});
  }
  const Printed* previous = nullptr;
  for (size_t i = 0, next_pass = 0; i < line.size(); ++i) {
    while (next_pass < i || (next_pass < line.size() && line[next_pass].is_inference())) ++next_pass;
    if (next_pass == line.size()) return;  // No pass is left that these could be inside.
    line[i].label->is_aside =
        i != next_pass && !is_outer(previous, std::span(line).subspan(i), line[next_pass]);
    if (!line[i].label->is_aside) previous = &line[i];
  }
}

}  // namespace irscope::formats::tvm
