#include "formats/graph_breaks.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "codec/unpack.h"
#include "formats/framework.h"
#include "formats/input.h"

namespace irscope::formats {

GraphBreaks read_graph_breaks(const std::string& path) {
  GraphBreaks breaks;
  const auto read = [&](const std::shared_ptr<const Source>& file) {
    const std::shared_ptr<const Source> text = prepared(file);
    for (const Framework& framework : all_frameworks()) {
      if (framework.read_graph_breaks != nullptr) framework.read_graph_breaks(*text, breaks);
    }
  };
  const auto is_log = [](std::string_view name) {
    return without_compression_suffix(name).ends_with(".log");
  };
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) {
    std::vector<std::string> logs;
    for (std::filesystem::recursive_directory_iterator it(path, error), end; !error && it != end;
         it.increment(error)) {
      std::error_code ignored;
      if (is_log(it->path().filename().string()) && it->is_regular_file(ignored)) logs.push_back(it->path());
    }
    if (error) throw Error(fmt::format("{}: cannot list it: {}", path, error.message()));
    std::ranges::sort(logs, natural_less);
    for (const std::string& log : logs) read(Source::open(log));
    return breaks;
  }
  const std::shared_ptr<const Source> file = Source::open(path);
  if (!is_archive(*file)) {
    read(file);
    return breaks;
  }
  const std::shared_ptr<const Source::Archive> archive = archive_of(*file);
  for (const auto& [name, member] : archive->members) {
    if (is_log(name) || archive->members.size() == 1) read(Source::in_archive(archive, name));
  }
  return breaks;
}

}  // namespace irscope::formats
