#include "formats/registry.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "formats/foreign.h"
#include "formats/framework.h"
#include "formats/ge/framework.h"
#include "formats/megengine/framework.h"
#include "formats/mlir/framework.h"
#include "formats/onnx/framework.h"
#include "formats/paddle/framework.h"
#include "formats/profiles.h"
#include "formats/tensorrt/framework.h"
#include "formats/torch/framework.h"
#include "formats/tvm/framework.h"
#include "formats/xla/framework.h"

namespace irscope::formats {
namespace {

std::string format_names() {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) names.emplace_back(format.name);
  return join(names, ", ");
}

/// Most files can be identified from this many bytes at their start.
constexpr size_t kStart = 1 << 18;

/// Identifies a binary file that is not in memory, if that can be done without reading all of it.
const Format* detect_lazily(const Source& source) {
  constexpr size_t kLargestGraph = size_t{64} << 20;
  const std::shared_ptr<const Source> start = source.with_bytes(std::string(source.head(kStart)));
  if (describe_foreign(*start)) return &detect_format(*start);
  bool has_traces = false;
  for (const Format& format : all_formats()) {
    const Confidence likeness = format.detect(format.reads_lazily ? source : *start);
    if (likeness == Confidence::Yes) return format.reads_lazily ? &format : nullptr;
    has_traces |= likeness == Confidence::Maybe;
  }
  // A large file with no trace of a graph at its start is weights, which its start is enough to refuse.
  return has_traces || source.size() <= kLargestGraph ? nullptr : &detect_format(*start);
}

}  // namespace

std::span<const Framework> all_frameworks() {
  // Graph formats are tried in this order. Those that look only at the first bytes of a file come before
  // those that search a whole log.
  static const std::vector<Framework> kAll = {
      megengine::framework(),  //
      onnx::framework(),       //
      ge::framework(),         //
      tensorrt::framework(),   //
      xla::framework(),        //
      torch::framework(),      //
      mlir::framework(),       //
      paddle::framework(),     //
      tvm::framework(),        //
  };
  return kAll;
}

std::span<const Format> all_formats() {
  static const std::vector<Format> kAll = [] {
    std::vector<Format> all;
    for (const Framework& framework : all_frameworks())
      all.insert(all.end(), framework.graphs.begin(), framework.graphs.end());
    return all;
  }();
  return kAll;
}

std::span<const ir::Dialect* const> all_dialects() {
  static const std::vector<const ir::Dialect*> kAll = [] {
    std::vector<const ir::Dialect*> all;
    for (const Framework& framework : all_frameworks())
      all.insert(all.end(), framework.dialects.begin(), framework.dialects.end());
    return all;
  }();
  return kAll;
}

const Format& format_named(std::string_view name) {
  for (const Format& format : all_formats()) {
    if (format.name == name) return format;
  }
  throw Error(fmt::format("there is no format '{}'; try one of {}", name, format_names()));
}

const Format& detect_format(const Source& source) {
  if (!source.is_text() && !platform::is_paged_in(source.lazy_bytes())) {
    if (const Format* format = detect_lazily(source)) return *format;
  }
  const std::optional<std::string> foreign = describe_foreign(source);
  if (foreign) throw Error(fmt::format("{}: {}", source.path(), *foreign));
  // Trying the start of a text first saves the earlier formats from searching the whole of a long log.
  if (source.is_text() && source.bytes().size() > 16 * kStart) {
    const std::shared_ptr<const Source> start =
        source.with_bytes(std::string(source.bytes().substr(0, kStart)));
    for (const Format& format : all_formats()) {
      if (format.split != nullptr && format.detect(*start) == Confidence::Yes) return format;
    }
  }
  const Format* likely = nullptr;
  for (const Format& format : all_formats()) {
    const Confidence likeness = format.detect(source);
    if (likeness == Confidence::Yes) return format;
    if (likeness == Confidence::Maybe && likely == nullptr) likely = &format;
  }
  if (likely != nullptr) return *likely;
  if (is_profile(source))
    throw Error(source.path() + ": it is a profile, not a graph; try `irscope profile`");
  throw Error(fmt::format("{}: {}; if it is one of {}, say so with --format", source.path(),
                          describe_unknown(source), format_names()));
}

std::vector<Piece> pieces_of(const Format& format, const Source& source) {
  if (format.split == nullptr) return {Piece{0, source.size()}};
  std::vector<Piece> pieces = format.split(source);
  if (pieces.empty()) throw Error(fmt::format("{}: found no {} graph in it", source.path(), format.title));
  return pieces;
}

ir::Module read_piece(const Format& format, const std::shared_ptr<const Source>& source, const Piece& piece,
                      const ReadOptions& options) {
  try {
    return format.read(source, piece, options);
  } catch (const ParseError& error) {
    throw Error(fmt::format("{}: cannot read it as {}: {}", source->location(error.offset()), format.title,
                            error.what()));
  }
}

ir::Module read_last(const std::shared_ptr<const Source>& source, const ReadOptions& options) {
  const Format& format = detect_format(*source);
  return read_piece(format, source, pieces_of(format, *source).back(), options);
}

}  // namespace irscope::formats
