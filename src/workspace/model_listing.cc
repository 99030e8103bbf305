// Finds the model's source. A dump names its files by paths of the machine that wrote it, and may come from
// anyone, so only files below the folder that the user gave are ever read.

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "ir/summary.h"
#include "workspace/listing.h"

namespace irscope::workspace {
namespace {

namespace fs = std::filesystem;

struct Place {
  std::string file;
  size_t line = 0;
};

Place place_of(std::string_view text) {
  const size_t colon = std::min(text.rfind(':'), text.size());
  return {std::string(text.substr(0, colon)),
          static_cast<size_t>(parse_int(text.substr(std::min(colon + 1, text.size()))).value_or(0))};
}

/// Returns the file in `folder` whose path is the longest ending of `file`, or null.
std::shared_ptr<const Source> find_below(const std::string& folder, std::string_view file) {
  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  if (folder.empty() || error) return nullptr;
  std::vector<std::string_view> steps = split(file, contains(file, "/") ? '/' : '\\');
  for (; !steps.empty(); steps.erase(steps.begin())) {
    const fs::path path = fs::canonical(root / join({steps.begin(), steps.end()}, "/"), error);
    if (!error && fs::is_regular_file(path, error) && std::ranges::mismatch(root, path).in1 == root.end())
      return Source::open(path.string());
  }
  return nullptr;
}

/// Rebuilds as much of a file as comments of the form `File: model.py:12 in forward, code: …` quote.
std::shared_ptr<const Source> quoted_lines(const Source& dump, const std::string& file) {
  constexpr std::string_view kCode = ", code: ";
  constexpr int64_t kLastLine = 1'000'000;
  if (!dump.is_text()) return nullptr;
  const std::string_view text = dump.bytes();
  const std::string start = file + ":";
  std::map<int64_t, std::string_view> quotes;
  for (size_t at = find_in_long(text, start); at != std::string_view::npos;
       at = find_in_long(text, start, at + 1)) {
    std::string_view rest = text.substr(at + start.size(), 1000);
    rest = take_line(rest);
    const int64_t line = parse_int(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(0);
    if (line > 0 && line < kLastLine && contains(rest, kCode))
      quotes[line] = rest.substr(rest.find(kCode) + kCode.size());
  }
  std::string lines;
  int64_t last = 1;
  for (const auto& [line, code] : quotes)
    lines += std::string(line - std::exchange(last, line), '\n') + std::string(code);
  return quotes.empty() ? nullptr : Source::from_bytes(file, std::move(lines));
}

Listing linked(Listing listing, const ir::Module& module, const std::string& file) {
  listing.line_of_op.assign(module.ops().size(), kNone);
  for (uint32_t op = 0; op < module.ops().size(); ++op) {
    for (const std::string& source : ir::source_lines(module, ir::OpId(op))) {
      const Place place = place_of(source);
      if (place.file != file || place.line == 0 || place.line > listing.size()) continue;
      if (listing.line_of_op[op] == kNone) listing.line_of_op[op] = place.line - 1;
      if (listing.op_of_line[place.line - 1] == kNone) listing.op_of_line[place.line - 1] = op;
    }
  }
  return listing;
}

}  // namespace

Listing list_model(const ir::Module& module, ir::OpId op, const std::string& folder) {
  const std::vector<std::string> sources = ir::source_lines(module, op);
  if (sources.empty()) throw Error("The dump does not say which line of the model made this op.");
  for (const std::string& source : sources) {
    const std::string file = place_of(source).file;
    if (const auto found = find_below(folder, file)) return linked({file, found}, module, file);
  }
  const std::string file = place_of(sources[0]).file;
  if (const auto quoted = quoted_lines(module.source(), file))
    return linked({file + ", as far as the dump quotes it", quoted}, module, file);
  throw Error(fmt::format("This op comes from {}. {}", sources[0],
                          folder.empty()
                              ? "To see that file, start irscope with --source and the folder that it is in."
                              : "The folder of --source has no such file."));
}

}  // namespace irscope::workspace
