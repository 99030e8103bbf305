#include "formats/onnx/external.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"

namespace irscope::formats::onnx {
namespace {

struct ExternalFile {
  ExternalUse use;  ///< The first use, with the largest `end` of all uses.
  size_t tensors = 0;
};

/// Resolves "." and ".." in `location`. Returns nothing if the path leaves the folder, by the rules of POSIX
/// or of Windows.
std::optional<std::string> path_inside(std::string location) {
  std::ranges::replace(location, '\\', '/');
  const bool has_drive = location.size() > 2 && location.substr(1, 2) == ":/";
  if (location.starts_with('/') || has_drive || location.find('\0') != std::string::npos) return std::nullopt;
  std::vector<std::string> parts;
  for (const std::string_view part : split(location, '/')) {
    if (part == "..") {
      if (parts.empty()) return std::nullopt;
      parts.pop_back();
    } else if (part != ".") {
      parts.emplace_back(part);
    }
  }
  return join(parts, "/");
}

/// Says what is wrong with the file. The result is empty if nothing is.
std::string external_file_error(const Source& model, std::string_view location, uint64_t end) {
  const std::optional<std::string> path = path_inside(std::string(location));
  if (!path) return "is outside the model's folder and is not looked at";
  try {
    const std::shared_ptr<const Source> file = model.sibling(*path);
    if (!file) return "is absent";
    return file->size() >= end ? "" : fmt::format("is too short: it has {} of {} bytes", file->size(), end);
  } catch (const Error& error) {
    return contains(error.what(), kOutOfMemory) ? "is too large to be opened here" : "cannot be read";
  }
}

}  // namespace

std::shared_ptr<const Source> open_external(const Source& model, const std::string& location) {
  const std::string error = external_file_error(model, location, 0);
  if (!error.empty()) throw Error(fmt::format("the external data file '{}' {}", location, error));
  return model.sibling(*path_inside(location));
}

std::string_view external_bytes(ir::Builder& builder, Str location, std::span<const ExternalUse> uses) {
  constexpr size_t kMostRecent = 64;  // With a file for each tensor, a whole search would be quadratic.
  const std::span<const ExternalUse> recent = uses.last(std::min(uses.size(), kMostRecent));
  if (const auto found = std::ranges::find(recent, location, &ExternalUse::location); found != recent.end())
    return found->file;
  return external_file_error(builder.source(), location, 0).empty()
             ? builder.keep(open_external(builder.source(), location.string()))
             : "";
}

void check_external_files(ir::Builder& builder, std::span<const ExternalUse> uses) {
  std::vector<ExternalFile> files;
  std::unordered_map<Str, size_t> indices;
  for (const ExternalUse& use : uses) {
    const auto [index, is_new] = indices.try_emplace(use.location, files.size());
    if (is_new) files.push_back({use});
    ExternalFile& file = files[index->second];
    file.use.end = std::max(file.use.end, use.end);
    ++file.tensors;
  }
  for (const ExternalFile& file : files) {
    const std::string error = external_file_error(builder.source(), file.use.location, file.use.end);
    if (error.empty()) continue;
    builder.warn(file.use.offset,
                 fmt::format("the external data file '{}', which holds {}, {}; the graph does not need it",
                             printable(file.use.location), counted(file.tensors, "tensor"), error));
  }
}

}  // namespace irscope::formats::onnx
