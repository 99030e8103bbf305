#include "formats/tensorrt/origins.h"

#include "base/text.h"

namespace irscope::formats::tensorrt {

std::vector<std::string> origins_of(std::string_view name, std::string_view metadata) {
  constexpr std::string_view kLabel = "[ONNX Layer: ";
  std::vector<std::string> origins;
  for (size_t at = metadata.find(kLabel); at != std::string_view::npos;) {
    const size_t next = metadata.find(kLabel, at + 1);
    const std::string_view entry = metadata.substr(at, next - at).substr(kLabel.size());
    origins.emplace_back(entry.substr(0, entry.rfind(']')));
    at = next;
  }
  // A copy is named after the layer that it serves, and was made from nothing.
  if (!origins.empty() || name.starts_with("Reformatting ")) return origins;
  while (!name.empty()) {
    const size_t end = std::min({name.find(" + "), name.find(" || "), name.find(", "), name.size()});
    std::string_view part = name.substr(0, end);
    name.remove_prefix(std::min(name.find(' ', end + 1), name.size() - 1) + 1);
    while (part.starts_with("PWN(")) part.remove_prefix(4);
    while (part.ends_with(')') && std::ranges::count(part, ')') > std::ranges::count(part, '('))
      part.remove_suffix(1);
    if (!part.empty() && !contains(part, "(Unnamed Layer")) origins.emplace_back(part);
  }
  return origins;
}

}  // namespace irscope::formats::tensorrt
